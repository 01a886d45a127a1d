{# Every var of the project, checked, with its default. docs/reference/configuration.md explains each. #}
{% macro curator_settings() %}
    {% set settings = {
        'mes_database': target.database,
        'mes_schema': 'dbo',
        'mes_time_zone': none,
        'delete_source': 'log',
        'delete_log_database': none,
        'delete_log_schema': none,
        'delete_log_table': 'staging_db_deleted_log',
    } %}
    {% for name in settings | list %}
        {% set value = var(name, none) %}
        {% if value is mapping or value is boolean or (value is iterable and value is not string) %}
            {% do refuse('The var ' ~ name ~ ' is ' ~ value ~ ', and has to be text.') %}
        {% elif value is not none and value | string | trim %}
            {% do settings.update({name: value | string | trim}) %}
        {% endif %}
    {% endfor %}

    {# name: (default, least, most) #}
    {% for name, (default, least, most) in {
        'lookback_minutes': (5, 0, 5256000),
        'sweep_minutes': (60, 0, 5256000),
        'sweep_lookback_hours': (24, 0, 87600),
        'audit_hours': (24, 0, 87600),
        'purge_age_days': (none, 1, 36500),
        'compare_minutes': (15, 0, 5256000),
        'load_batch_rows': (1000000, 1, 10**9),
        'brake_rows': (10000, 0, 10**12),
        'brake_share': (0.5, 0, 1),
        'brake_empty_rows': (100, 0, 10**12),
        'lock_timeout_seconds': (20, 1, 86400),
        'run_log_days': (30, 0, 36500),
        'versions_days': (none, 0, 36500),
        'quiet_hours': (24, 0, 87600),
        'small_stop_seconds': (300, 0, 86400),
    }.items() %}
        {% set value = var(name, none) %}
        {% if value is none or value | string | trim | lower in ('', 'none', 'null') %}
            {% do settings.update({name: default}) %}
        {% else %}
            {% do settings.update({name: checked_number('The var ' ~ name, value, least, most)}) %}
        {% endif %}
    {% endfor %}

    {% if settings.versions_days == 0 %}
        {% do refuse('The var versions_days is 0, which would trim every version. To keep them all, leave it unset.') %}
    {% endif %}

    {% set change_columns = var('change_columns', none) or {} %}
    {% if change_columns is not mapping %}
        {% do refuse('The var change_columns has to map types to columns, as in {job: edit_time}.') %}
    {% endif %}
    {# Only `curator publish` checks it, so that a wrong one never stops curation. #}
    {% set plant_id = var('plant_id', none) %}
    {% do settings.update({
        'delete_source': settings.delete_source | lower,
        'delete_log_database': settings.delete_log_database or settings.mes_database,
        'delete_log_schema': settings.delete_log_schema or settings.mes_schema,
        'purge_context': listed_patterns('purge_context', '%purge%'),
        'accept_deletes': listed_words('accept_deletes', 'types, as in [item_prod]'),
        'accept_risks': listed_words('accept_risks', "subjects of doctor's findings, as in [isolation]"),
        'small_stop_reasons': listed_reasons('small_stop_reasons', []),
        'startup_reject_reasons': listed_reasons('startup_reject_reasons', ['%startup%', '%start_up%']),
        'change_columns': {},
        'plant_id': plant_id if plant_id is none or plant_id is number else plant_id | string | trim,
    }) %}
    {% for name, column in change_columns.items() %}
        {% do settings.change_columns.update({name | string | trim | lower: column | string | trim}) %}
    {% endfor %}
    {{ return(settings) }}
{% endmacro %}


{# A var that is a list, or text with commas, as words in lower case. #}
{% macro listed_words(name, what) %}
    {% set value = var(name, none) or [] %}
    {% if value is not iterable %}
        {% do refuse('The var ' ~ name ~ ' has to list ' ~ what ~ '.') %}
    {% endif %}
    {{ return((value.split(',') if value is string else value) | map('string') | map('trim') | map('lower') | list) }}
{% endmacro %}


{# A var that is one pattern, or a list of them. A context can hold a comma, so that parts nothing. #}
{% macro listed_patterns(name, default) %}
    {% set value = var(name, none) %}
    {% set entries = [] if value is none else value if value is sequence and value is not string and value is not mapping else [value] %}
    {% for entry in entries if entry is boolean or not (entry is string or entry is number) %}
        {% do refuse('The var ' ~ name ~ ' has ' ~ entry ~ ', and has to be text or a list of texts, as in ["%purge%", "DB maintenance"].') %}
    {% endfor %}
    {{ return(entries | map('string') | map('trim') | select | list or ([] if value == [] else [default])) }}
{% endmacro %}


{# A var that lists codes and names of reasons, as text. A name can hold a comma only in a list. #}
{% macro listed_reasons(name, default) %}
    {% set value = var(name, none) %}
    {% set entries = default if value is none else value.split(',') if value is string else value if value is sequence and value is not mapping else [value] %}
    {% for entry in entries if entry is boolean or not (entry is string or entry is integer) %}
        {% do refuse('The var ' ~ name ~ ' has ' ~ entry ~ ', and has to list codes or names of reasons, as in [10, "Warm-up"]. Put each name in quotes.') %}
    {% endfor %}
    {{ return(entries | map('string') | map('trim') | select | list) }}
{% endmacro %}


{% macro checked_number(label, value, least, most) %}
    {% set number = none if value is boolean else value | float(none) %}
    {% if number is none or not least <= number <= most %}
        {% do refuse(label ~ " is '" ~ value ~ "', and has to be a number from " ~ least ~ ' to ' ~ most ~ '.') %}
    {% endif %}
    {{ return(number | int if number == number | int else number) }}
{% endmacro %}
