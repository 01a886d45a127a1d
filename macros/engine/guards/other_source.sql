{#
    What follows when other_rows.sql has found another MES. The type's row of staging_curated_table keeps the finding in
    other_source, as JSON: the `type`, the `message`, and some of the `keys`. While any row has one, no type is written.
#}

{# Undoes the build, records the finding, and fails. `rows` is what other_rows() gives. #}
{% macro stop_every_type(build, rows, count) %}
    {% set type, key, keys = build.type, build.output.key, [] %}
    {% set sql %}
        select {% for column in key %}{{ value_as_text(column.sql, column) }} as part_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
        from {{ rows }}
        order by case when curator_departure is null then 0 else 1 end, {{ key[0].sql }} desc offset 0 rows fetch next 20 rows only
    {% endset %}
    {% for row in query_rows(sql) %}{% do keys.append(row | list) %}{% endfor %}
    {% set message = 'This looks like another MES: in ' ~ type.name ~ ', keys that the copy knows now hold other rows (' ~ count ~ ' found, such as '
        ~ keys[:1] | map('join', '/') | join ~ '). No type is written until the right MES is back. '
        ~ 'If this is the right one, back up the copy, stop the runners, and run `curator run --once --accept-source` '
        ~ '(plain dbt: `dbt run-operation accept_source`).' %}
    {% set found = text_literal(tojson({'type': type.name, 'message': message, 'keys': keys})) %}
    {% do adapter.execute(begin_again()) %}
    {% do adapter.execute(write_record(record_of(type)) ~ update_record(type, 'other_source = ' ~ found)) %}
    {% do adapter.commit() %}
    {% do refuse(message) %}
{% endmacro %}


{# Goes before a build writes anything. The type that made a finding withdraws it when MES has the copy's rows again. #}
{% macro refuse_other_source(build) %}
    {% set type, found = build.type, build.status.other_source %}
    {% if found and found['type'] == type.name and has_rows_again(build, found['keys']) %}
        {% set left = query_rows(update_record(type, 'other_source = null') ~ ' select ' ~ any_other_source() ~ ' as other_source')[0][0] %}
        {% set found = fromjson(left) if left else none %}
    {% endif %}
    {% if found %}{% do refuse(found.message) %}{% endif %}
    {% if build.status.is_accepted and not is_being_accepted(build.status) %}{% do adapter.execute(update_record(type, 'is_accepted = null')) %}{% endif %}
{% endmacro %}


{% macro has_rows_again(build, keys) %}
    {% set key, tests = build.output.key, [] %}
    {% if not build.type.columns or not keys or keys[0] | length != key | length %}{{ return(false) }}{% endif %}
    {% for values in keys %}
        {% set parts = [] %}
        {% for column, value in zip(key, values) %}
            {% do parts.append('curated.' ~ column.sql ~ ' = ' ~ typed_literal(value, column.type, column.collation)) %}
        {% endfor %}
        {% do tests.append(parts | join(' and ')) %}
    {% endfor %}
    {{ return(2 * sample_of_mes(build, tests | join(' or ')).same > keys | length) }}
{% endmacro %}


{# accept_source() clears the mark. Its word holds until the load that follows has ended. #}
{% macro is_being_accepted(status) %}
    {{ return(status.is_accepted and (not status.through or status.load)) }}
{% endmacro %}


{# In SQL: one of the findings, or null. #}
{% macro any_other_source() -%}
    (select min(other_source) from {{ state_table('staging_curated_table') }})
{%- endmacro %}


{# The message of one finding as a list, which is empty if there is none. #}
{% macro other_source_problems() %}
    {% set columns = read_columns({'records': state_table('staging_curated_table')}).records %}
    {% set rows = query_rows('select ' ~ any_other_source() ~ ' as other_source') if 'other_source' in columns else [] %}
    {{ return([fromjson(rows[0][0]).message] if rows and rows[0][0] else []) }}
{% endmacro %}


{% macro update_record(type, assignment) -%}
    update {{ state_table('staging_curated_table') }} set {{ assignment }} where {{ is_record_of(record_of(type)) }};
{%- endmacro %}
