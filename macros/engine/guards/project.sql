{# Runs before any model. The runner has done it once, at its start. #}
{% macro prepare_target() %}
    {% if execute and not runner_request().by_runner %}
        {% do check_project() %}
        {% do refuse_any(open_copy()) %}
    {% endif %}
{% endmacro %}


{# Refuses settings that could lose rows or write to MES. Reads nothing from the database. #}
{% macro check_project() %}
    {% do check_protocol() %}
    {% set settings = curator_settings() %}
    {% for name, value in {
        'the target schema': target.schema,
        'mes_database': settings.mes_database,
        'mes_schema': settings.mes_schema,
        'delete_log_database': settings.delete_log_database,
        'delete_log_schema': settings.delete_log_schema,
        'delete_log_table': settings.delete_log_table,
    }.items() if modules.re.search('["\'\\]]', value) %}
        {# dbt does not escape these in the names of relations. #}
        {% do refuse('The name in ' ~ name ~ ' has a quote or a bracket. Give the bare name, as in dbo.') %}
    {% endfor %}

    {% if settings.mes_time_zone %}{% do mes_time_zone(settings) %}{% endif %}
    {% do check_materializations() %}
    {% set types = described_types() %}
    {% do check_reserved_names(types) %}
    {% if is_used_as_package() %}{% do check_model_names() %}{% endif %}

    {% set names = types | map(attribute='name') | map('lower') | list %}
    {% for setting in ('change_columns', 'accept_deletes') %}
        {% for name in settings[setting] if name not in names %}
            {% do refuse('The var ' ~ setting ~ " names '" ~ name ~ "', which is not a type. The types: " ~ names | sort | join(', ') ~ '.') %}
        {% endfor %}
    {% endfor %}

    {% for name in settings.accept_risks if name not in acceptable_risks() %}
        {% do refuse("The var accept_risks names '" ~ name ~ "', and can name only " ~ acceptable_risks() | join(', ') ~ '.') %}
    {% endfor %}

    {% if target.type == 'sqlserver' and not adapter.behavior.dbt_sqlserver_use_dbt_transactions %}
        {% do refuse('Rows and their mark have to commit together. Set the flag dbt_sqlserver_use_dbt_transactions to true in your dbt_project.yml.') %}
    {% endif %}
{% endmacro %}
