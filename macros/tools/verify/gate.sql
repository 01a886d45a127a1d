{#
    `curator verify --before DATE`, for one type: which of MES's old rows a purge would take before the copy has them.
    No change counts as pending. Like verify_type(), it takes no lock and writes nothing.
#}
{% macro gate_type() %}
    {% set build = open_report() %}
    {% set outcome = {'upserted': 0, 'deleted': 0, 'window': build.window.kind} %}
    {% if build.load %}
        {% set outcome = dict(outcome, loading=load_report(build.load)) %}
    {% else %}
        {% set outcome = dict(outcome, gate=gate_findings(build, old_row_limits(build.type, runner_request().before))) %}
    {% endif %}
    {% do adapter.commit() %}
    {{ return(outcome) }}
{% endmacro %}


{# core/dbt/protocol.py declares the shape, as GateFindings. #}
{% macro gate_findings(build, limits) %}
    {% set type, no_rows = build.type, {'rows': 0, 'sample': []} %}
    {% set in_mes = type.source ~ ' as mes where ' ~ is_old_row('mes', limits) %}
    {% set found = {
        'rows': count_rows(in_mes), 'is_loaded': type.columns != {}, 'written_at_utc': none,
        'missing': no_rows, 'different': no_rows, 'wrongly_deleted': no_rows, 'left_out': no_rows,
        'missing_columns': [], 'left_out_columns': left_out_columns(build), 'is_filtered': type.meta.get('filters_rows') is true,
    } %}
    {% if not type.columns %}
        {{ return(dict(found, missing=dict(no_rows, rows=found.rows))) }}
    {% endif %}

    {% do check_model_keys(build) %}
    {% set given = limits_of_model(build, limits) %}
    {% set kept = given if given | map(attribute='name') | map('lower') | reject('in', type.columns) | list == [] else [] %}
    {% set samples = query_rows(with_model(build.model_sql, samples_query(build, old_changes(build, given, kept)))) %}
    {% set written = query_rows(
        'select max(curated_at_utc) as written_at_utc from ' ~ type.table ~ ' as curated where ' ~ is_old_row('curated', kept)
    )[0][0] %}
    {{ return(dict(
        found,
        missing=sampled_keys(samples, ['insert'], [1]),
        different=sampled_keys(samples, differing_actions() | reject('in', ['insert', 'revive']) | list, [1]),
        wrongly_deleted=sampled_keys(samples, ['revive', 'return'], [1]),
        left_out=no_rows if found.is_filtered else left_out_rows(build, limits, given),
        missing_columns=missing_columns(build),
        written_at_utc=written.isoformat() if written else none
    )) }}
{% endmacro %}


{#
    A subquery: changes_query(), for MES's old rows. With no event column, an edit gives a row a new time,
    so its copy's times count too. A row that is back as it was matters only while the marts leave it out.
#}
{% macro old_changes(build, given, kept) -%}
    {%- set is_old = is_old_row('batch', given) %}
    {%- if not event_column(build.type, build.type.source_columns) %}
        {%- set is_old = '(' ~ is_old ~ ' or (curated.curated_at_utc is not null and ' ~ is_old_row('curated', kept) ~ '))' %}
    {%- endif %}
    {%- set counts = 'case when ' ~ build.output.is_upsert ~ ' and ' ~ is_old ~ ' then 1 else 0 end' %}
    (
        select * from ({{ changes_query(build, model_rows(build, 'curator_model'), counts, selected_keys(build)) }}) as every_change
        where curator_is_late = 1 and (curator_action <> 'return' or {{ stops_counting('curator_departure') }})
    )
{%- endmacro %}


{# The old rows of MES that the model does not give. Where the model computes its key, only their number can be known. #}
{% macro left_out_rows(build, limits, given) %}
    {% set type, key = build.type, build.output.key %}
    {% if type.is_bag or not has_plain_key(type) %}
        {% set sql %}
            select (select count(*) from {{ type.source }} as mes where {{ is_old_row('mes', limits if given else []) }}) - count(*) as row_count
            from curator_model as batch
            where {{ '1 = 1' if type.is_bag else build.output.is_upsert }} and {{ is_old_row('batch', given) }}
        {% endset %}
        {{ return({'rows': [query_rows(with_model(build.model_sql, sql))[0][0] | int, 0] | max, 'sample': []}) }}
    {% endif %}
    {% set rows %}
        (
            select 'insert' as curator_action, 1 as curator_is_late
                {%- for name in type.key %}, mes.{{ type.source_columns[name | lower].sql }} as {{ key[loop.index0].sql }}{% endfor %}
            from {{ type.source }} as mes
            where {{ is_old_row('mes', limits) }} and not exists (select 1 from curator_model as batch where {{ mes_has_key(type, 'batch.', key) }})
        )
    {% endset %}
    {% set samples = query_rows(with_model(build.model_sql, samples_query(dict(build, type=dict(type, deletes=none)), rows))) %}
    {{ return(sampled_keys(samples, ['insert'], [1])) }}
{% endmacro %}


{# The names of MES's columns that the model does not give. #}
{% macro left_out_columns(build) %}
    {% set names = [] %}
    {% for column in build.type.source_columns.values() if not given_as(build, column) %}{% do names.append(column.name) %}{% endfor %}
    {{ return(names) }}
{% endmacro %}


{# The model's column for a column of MES, or none. mes_columns() renames one whose name is reserved. #}
{% macro given_as(build, column) %}
    {{ return(output_column(build, column.name) or output_column(build, 'mes_' ~ column.name)) }}
{% endmacro %}


{# When the newest backup of the copy began, in UTC. Only SQL Server keeps such a record. #}
{% macro newest_backup() %}
    {% set sql %}
        {{ session_settings(curator_settings()) }}
        select dateadd(minute, -datepart(tzoffset, sysdatetimeoffset()), max(backup_start_date)) as began_at_utc
        from msdb.dbo.backupset
        where database_name = db_name() and type in ('D', 'I', 'L') and is_damaged = 0
    {% endset %}
    {% set began = query_rows(sql)[0][0] %}
    {% do answer_runner({'began_at_utc': began.isoformat() if began else none}) %}
{% endmacro %}
