{#
    A batch is a range of the model's keys. The ranges meet end to start, so they hold each row once wherever they
    are cut. A bound is a list with a value for each key column, as text.
#}

{#
    Whether this step of a load takes the row whose columns are named by `prefix`, or none if it takes every row. Between the
    batches of a first load, a window leaves the keys that are yet to come to their batch, which then need not compare them.
#}
{% macro is_in_step(build, prefix) %}
    {% set load, tests = build.load, [] %}
    {% if not load %}{{ return(none) }}{% endif %}
    {% if load.get('stage') == 'oldest' %}{{ return(is_among_oldest(build, prefix)) }}{% endif %}
    {% set first = prefix ~ quote_name(load.key[0][0]) %}
    {% if build.window.part == 'batch' %}
        {% for bound, sign in ((load.start, '>='), (load.end, '<')) if bound %}{% do tests.append(key_sorts(load, prefix, sign, bound)) %}{% endfor %}
        {{ return(tests | join(' and ') or first ~ ' is not null') }}
    {% endif %}
    {{ return(first ~ ' is null or ' ~ key_sorts(load, prefix, '<', load.start) if load.kind == 'first_load' and not load.is_read else none) }}
{% endmacro %}


{# A wider test, for a curated row. Its text may sort in another order than MES's does, unless it has been given MES's collation. #}
{% macro may_be_in_batch(load, prefix) %}
    {% set name, data_type, collation = load.key[0] %}
    {% set tests, sorts_alike = [], collation or data_type in ('uuid', 'uniqueidentifier') or type_capacity(data_type).kind in ('exact', 'time') %}
    {% for bound, sign in ((load.start, '>='), (load.end, '<=')) if bound and sorts_alike %}
        {% do tests.append(prefix ~ quote_name(name) ~ ' ' ~ sign ~ ' ' ~ typed_literal(bound[0], data_type, collation)) %}
    {% endfor %}
    {{ return(tests | join(' and ') or '1 = 1') }}
{% endmacro %}


{% macro key_sorts(load, prefix, sign, bound) %}
    {% set columns, values = [], [] %}
    {% for name, data_type, collation in load.key %}
        {% do columns.append(prefix ~ quote_name(name)) %}
        {% do values.append(typed_literal(bound[loop.index0], data_type, collation)) %}
    {% endfor %}
    {{ return(sorts(columns, sign, values)) }}
{% endmacro %}


{# The end of the batch that begins at the load's `start`, or none if that batch is the last. #}
{% macro batch_end(build, load) %}
    {% set key, settings, is_audit = build.output.key, build.type.settings, load.kind == 'audit' %}
    {% set size = audit_rows(settings) if is_audit else settings.load_batch_rows | int %}
    {% set is_numbered = not is_audit and key | length == 1 and key[0].type in ('int', 'integer', 'bigint') and has_key_of_mes(build) %}
    {% set sql %}
        select {% for column in key %}{{ value_as_text(column.sql, column) }} as part_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
        from (
            select {{ key | join(', ', attribute='sql') }} from {{ keys_to_load(build, load) }}
                {%- if load.start %} and {{ key_sorts(load, '', '>=', load.start) }}
                {%- elif is_numbered %}
                {#- Numbers that lie close together need not be counted. #}
                and (select cast(max({{ key[0].sql }}) as decimal(38, 0)) - min({{ key[0].sql }}) from {{ build.type.source }}) >= {{ size }}
                {%- endif %}
            order by {{ key | join(', ', attribute='sql') }}
            offset {{ size }} rows fetch next 1 rows only
        ) as next_batch
    {% endset %}
    {% set rows = query_rows(sql) %}
    {% set end = rows[0] | list if rows else none %}
    {# A key that a model repeats can fill a whole batch. The last batch then refuses it. #}
    {{ return(end if end != load.start else none) }}
{% endmacro %}


{# The table and the `where` of the load's keys. The MES table has them in an index, unless the model computes them. #}
{% macro keys_to_load(build, load) -%}
    {%- set type, is_in_mes = build.type, has_key_of_mes(build) -%}
    {{ type.table if load.kind == 'audit' else type.source if is_in_mes else scratch('model') }} as loaded
    where {{ build.output.key | join(' is not null and ', attribute='sql') }} is not null
    {%- if load.since and is_in_mes %}
        and {{ stamp_column(type, type.source_columns).sql }} >= {{ timestamp_literal(earliest_stamp(type, stored_time(load.since))) }}
    {%- endif %}
{%- endmacro %}


{% macro has_key_of_mes(build) %}
    {% for column in build.output.key %}
        {% set in_mes = build.type.source_columns.get(column.name | lower) %}
        {% if not in_mes or in_mes.is_converted or (in_mes.name, in_mes.type) != (column.name, column.type) %}{{ return(false) }}{% endif %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}


{# A null is in no range, so a row that has one in its key would be passed over. This reads the whole model. #}
{% macro refuse_null_keys(build) %}
    {% if may_have_null_key(build) %}
        {% set has_null = build.output.is_upsert ~ ' and (' ~ build.output.key | join(' is null or ', attribute='sql') ~ ' is null)' %}
        {% do refuse_bad_keys(build.type, count_rows(scratch('model') ~ ' as batch where ' ~ has_null)) %}
    {% endif %}
{% endmacro %}
