{# <table>_versions. A version was the curated row from its curated_at_utc until its replaced_at_utc. #}

{#
    Goes before each statement that changes curated rows. `joined` joins the row `curated` to those that will change,
    and `departure` is the SQL of why the row had left MES, or of null.
#}
{% macro keep_versions(type, stamp, joined, departure) %}
    insert into {{ type.versions }} ({{ version_columns(type.columns).values() | join(', ', attribute='sql') }}, replaced_at_utc, curator_departure)
    select curated.{{ type.columns.values() | join(', curated.', attribute='sql') }}, {{ stamp }}, {{ departure }}
    from {{ type.table }} as curated
    {{ joined }};
{% endmacro %}


{#
    Removes the oldest versions that are past versions_days, but never the last of a row that had left MES, nor one that the marts read.
    One sweep takes about half a million at most, so that the transaction log stays small.
#}
{% macro trim_versions(build) %}
    {% set type = build.type %}
    {# Either clock may have jumped ahead. #}
    {% set now = [build.window.now, modules.datetime.datetime.utcnow()] | min %}
    {% set oldest_kept = now - modules.datetime.timedelta(days=type.settings.versions_days) %}
    {% set keeps = input_rules(type.name).keeps %}
    {% set may_go = 'curator_departure is null'
        ~ (' and case when ' ~ keeps(type, quote_name(type.versions.identifier)) ~ ' then 1 else 0 end = 0' if keeps else '') %}
    {% set sql %}
        select max(replaced_at_utc) as newest
        from (
            select replaced_at_utc, row_number() over (order by replaced_at_utc) as place
            from {{ type.versions }}
            where {{ may_go }} and replaced_at_utc < {{ timestamp_literal(oldest_kept) }}
        ) as expired
        where place <= 500000
    {% endset %}
    {% set newest = query_rows(sql)[0][0] %}
    {% if newest %}
        {% do adapter.execute(
            'delete from ' ~ type.versions ~ ' where ' ~ may_go ~ ' and replaced_at_utc <= ' ~ timestamp_literal(newest) ~ ';'
            ~ versions_are_whole_from(type, newest)
        ) %}
    {% endif %}
{% endmacro %}


{# For the field `keeps` of a macro <type>__as_input(). #}
{% macro every_version_kept(type, alias) %}
    {{ return('1 = 1') }}
{% endmacro %}


{# as_of() refuses an earlier time. #}
{% macro versions_are_whole_from(type, time) %}
    update {{ state_table('staging_write_status') }} set versions_from_utc = {{ timestamp_literal(time) }}
    where staging_type_id = {{ text_literal(type.name) }} and (versions_from_utc is null or versions_from_utc < {{ timestamp_literal(time) }});
{% endmacro %}


{# A query of every version and every curated row. `columns` are the curated table's, and `versioned` those of its versions. #}
{% macro all_versions(table, columns, versioned) %}
    {%- set kept = version_columns(columns) %}
    select
        {%- for column in columns.values() %}
        {{ column.sql }},
        {%- endfor %}
        cast(null as {{ column_type('timestamp') }}) as curator_replaced_at
    from {{ table }}
    {%- if versioned %}
    union all
    select {% for name, column in kept.items() %}{{ column.sql if name in versioned else 'null' }}, {% endfor %}replaced_at_utc
    from {{ history_tables(table).versions }}
    {%- endif %}
{% endmacro %}
