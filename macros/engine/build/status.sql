{# What the database says of a type when a build begins. #}

{#
    now                 the database's UTC clock
    polled, through     last_mes_polled_at_utc, which the runner and operators also set, and
                        curated_through_utc, which only a build raises
    is_sweep_due        whether sweep_minutes have passed since the last sweep
    written, newest     the newest curated_at_utc that a build has recorded, and the newest that the table has
    record              its row of staging_curated_table
    other_source        a finding of any type that MES is another one, as guards/other_source.sql describes it, or none
    is_accepted         whether an operator has just accepted the source
    retired, unfilled   the columns that gaps.sql explains
    versions_from       since when its versions are whole. None until it has history tables.
    noted               when a build last changed which rows live() passes over
    departed            the newest times at which its departures were written
    judged_under        rule_settings() as they were when its records were last judged. None in an earlier format.
    advice              which of its rows are in doubt, and how to decide, or none
    precedents          the purges that operators have named, as departures/precedents.sql describes them
    judged_entry        the number of the delete log that departures/delete_log.sql explains, or none
    load                the load in batches that is under way, as load/progress.sql describes it, or none
    audit               the audit that is under way, as audit/progress.sql describes it, or none
    is_audit_due        whether one has to begin
    signature           model_signature() at its last build. None in an earlier format.
    erasures            the names that erased.sql keeps out
#}
{% macro type_status(row) %}
    {% set entry, load = row.get('last_judged_entry'), row.get('load_progress') %}
    {{ return({
        'now': row['now_utc'], 'polled': row.get('last_mes_polled_at_utc'), 'through': row.get('curated_through_utc'),
        'is_sweep_due': row.get('is_sweep_due') != 0, 'written': row.get('last_written_at_utc'), 'newest': row.get('newest_write_utc'),
        'record': dict(zip(record_columns(), row[-(record_columns() | length):])) if row.get('table_name') else none,
        'other_source': fromjson(row.get('other_source') or '{}') or none, 'is_accepted': row.get('is_accepted'),
        'retired': fromjson(row.get('retired_columns') or '[]'), 'unfilled': fromjson(row.get('unfilled_columns') or '{}'),
        'versions_from': row.get('versions_from_utc'), 'noted': row.get('last_noted_at_utc'), 'judged_under': row.get('judged_under'),
        'departed': [row.get('newest_recorded_at_utc'), row.get('newest_ended_at_utc')] | select | list,
        'precedents': fromjson(row.get('purge_precedents') or '[]'),
        'advice': row.get('held_deletes'), 'judged_entry': none if entry is none else entry | int, 'load': fromjson(load) if load else none,
        'audit': fromjson(row.get('audit_progress') or '{}') or none, 'is_audit_due': row.get('is_audit_due') == 1, 'signature': row.get('model_signature'),
        'erasures': parsed_erasures(row['erasures']) if row.get('erasures') else [],
    }) }}
{% endmacro %}


{# `state_columns` are those that the state tables have: `verify` and `doctor` also read a copy from an earlier release. #}
{% macro read_status(type, state_columns) %}
    {% set has_records = 'key_columns' in state_columns %}
    {% set sql %}
        select
            clock.now_utc, {{ sweep_is_due(type, 'clock.now_utc') }} as is_sweep_due
            {%- if 'audit_progress' in state_columns %}, {{ audit_is_due(type, 'clock.now_utc') }} as is_audit_due{% endif %}
            {%- if 'curated_at_utc' in type.columns %}, {{ newest_write(type.table) }} as newest_write_utc{% endif %}
            {%- for time in ('recorded_at_utc', 'ended_at_utc') if time in (type.departure_columns or []) %}
            , (select max({{ time }}) from {{ type.departures }}) as newest_{{ time }}
            {%- endfor %}
            {%- for column in (
                'last_mes_polled_at_utc', 'curated_through_utc', 'last_written_at_utc', 'retired_columns', 'unfilled_columns',
                'versions_from_utc', 'last_noted_at_utc', 'judged_under', 'held_deletes', 'last_judged_entry', 'load_progress',
                'purge_precedents', 'audit_progress', 'model_signature'
            ) if column in state_columns %}, status.{{ column }}{% endfor %}
            {%- if 'erased_hash' in state_columns %}, {{ erasures_query() }} as erasures{% endif %}
            {%- if 'other_source' in state_columns %}, {{ any_other_source() }} as other_source, record.is_accepted{% endif %}
            {%- for column in record_columns() if has_records %}, record.{{ column }}{% endfor %}
        from (select {{ utc_now() }} as now_utc) as clock
        left join {{ state_table('staging_write_status') }} as status
            on status.staging_type_id = {{ text_literal(type.name) }}
        {%- if has_records %}
        left join {{ state_table('staging_curated_table') }} as record on {{ is_record_of(record_of(type)) }}
        {%- endif %}
    {% endset %}
    {{ return(type_status(query_rows(sql)[0])) }}
{% endmacro %}


{# `assignments` are SQL. #}
{% macro update_status(type_name, assignments) -%}
    update {{ state_table('staging_write_status') }} set {{ assignments | select | join(', ') }} where staging_type_id = {{ text_literal(type_name) }};
{%- endmacro %}


{% macro newest_write(table) -%}
    (select max(curated_at_utc) from {{ table }})
{%- endmacro %}


{# Whether a curated table has been restored or emptied: its `newest` row is older than the one last `written`. #}
{% macro lacks_last_write(written, newest) %}
    {{ return(written is not none and (newest is none or newest < written)) }}
{% endmacro %}


{% macro database_now() %}
    {{ return(query_rows('select ' ~ utc_now() ~ ' as now_utc')[0][0]) }}
{% endmacro %}
