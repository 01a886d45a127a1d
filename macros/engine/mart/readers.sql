{#
    How a change in one mart reaches the marts that read it. In the transaction of its change it leaves
    each reader the stale shifts or the stale keys. A reader that can use neither is told to rebuild.
#}

{# What `reader` needs to be left by a mart with these columns: 'shifts', the name of a key column, or none. #}
{% macro followed_by(reader, input_name, columns) %}
    {% set key = reader.config.meta.get('replace_by', []) | map('lower') | list %}
    {% if not key %}
        {{ return(none) }}
    {% elif stale_search(reader.name, input_name) or is_shift_key(key) %}
        {{ return('shifts' if 'ent_id' in columns and 'shift_start_utc' in columns else none) }}
    {% elif key | length == 1 and key[0] in columns and columns[key[0]].type in ('smallint', 'int', 'integer', 'bigint') %}
        {{ return(key[0]) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{% macro is_shift_key(key) %}
    {{ return(not key | map('lower') | reject('in', ('ent_id', 'shift_start_utc')) | list) }}
{% endmacro %}


{# Tells the readers how the mart's stale rows differ from `fresh`. #}
{% macro announce_changes(mart, fresh) %}
    {% set groups, statements, told = {}, [], [] %}
    {% for reader in graph.nodes.values() | selectattr('config.materialized', 'eq', 'mart') if model.unique_id in reader.depends_on.nodes %}
        {% set way = followed_by(reader, model.name, mart.columns) %}
        {% set rules, ignored = mart_rules(reader.name), [] %}
        {% for label in rules.ignores.get(model.name, []) if not mentions(reader.raw_code, label) %}
            {% do ignored.append(label) %}
        {% endfor %}
        {% if way %}
            {% do groups.setdefault((way, ignored | join(' '), rules.is_by_shift), []).append(text_literal(reader.name)) %}
            {% do told.append(text_literal(reader.name)) %}
        {% endif %}
    {% endfor %}
    {% for (way, ignored, skips_nulls), readers in groups.items() %}
        {% set key = ['ent_id', 'shift_start_utc'] if way == 'shifts' else [way] %}
        {% set rows = differing_rows(mart, fresh, ignored.split()) %}
        {% set is_reader = 'mart_id in (' ~ readers | join(', ') ~ ')' %}
        {% do statements.append(leave_shifts(mart, rows, is_reader) if way == 'shifts' else leave_keys(mart, rows, mart.columns[way], is_reader)) %}
        {% if not skips_nulls %}
            {% set has_null = [] %}
            {% for name in key %}{% do has_null.append(mart.columns[name].sql ~ ' is null') %}{% endfor %}
            {% do statements.append(ask_readers_to_rebuild(mart, is_reader, rows ~ ' as changes where ' ~ has_null | join(' or '))) %}
        {% endif %}
    {% endfor %}
    {% set is_other = 'mart_id not in (' ~ told | join(', ') ~ ')' if told else '1 = 1' %}
    {% do statements.append(ask_readers_to_rebuild(mart, is_other, differing_rows(mart, fresh, []) ~ ' as changes')) %}
    {{ return(statements | join('\n')) }}
{% endmacro %}


{# A subquery: the stale rows that `fresh` lacks, and the rows of `fresh` that are new, apart from the `ignored` columns. #}
{% macro differing_rows(mart, fresh, ignored) -%}
    {%- set values = [] %}
    {%- for name, column in mart.columns.items() if name not in ignored %}
        {%- do values.append(comparable(column) ~ ' as ' ~ column.sql) %}
    {%- endfor %}
    {%- set old = 'select ' ~ values | join(', ') ~ ' from ' ~ mart.table ~ ' as existing where ' ~ among_stale('existing', mart.key) %}
    {%- set new = 'select ' ~ values | join(', ') ~ ' from ' ~ fresh %}
    (select * from ({{ old }} except {{ new }}) as removed union all select * from ({{ new }} except {{ old }}) as added)
{%- endmacro %}


{% macro leave_shifts(mart, rows, is_reader) %}
    {%- set backlog = state_table('staging_mart_backlog') %}
    insert into {{ backlog }} (mart_id, input_id, ent_id, shift_start_utc)
    select readers.mart_id, readers.input_id, changes.ent_id, cast(changes.shift_start_utc as {{ column_type('timestamp') }})
    from {{ rows }} as changes
    cross join (select mart_id, input_id from {{ state_table('staging_mart_status') }} where input_id = {{ mart.id }} and {{ is_reader }}) as readers
    where changes.ent_id is not null and changes.shift_start_utc is not null
    except
    select mart_id, input_id, ent_id, shift_start_utc from {{ backlog }};
{% endmacro %}


{% macro leave_keys(mart, rows, column, is_reader) %}
    {%- set backlog = state_table('staging_mart_stale_key') %}
    insert into {{ backlog }} (mart_id, input_id, key_value)
    select readers.mart_id, readers.input_id, changes.{{ column.sql }}
    from {{ rows }} as changes
    cross join (select mart_id, input_id from {{ state_table('staging_mart_status') }} where input_id = {{ mart.id }} and {{ is_reader }}) as readers
    where changes.{{ column.sql }} is not null
    except
    select mart_id, input_id, key_value from {{ backlog }};
{% endmacro %}


{# All of them, or those for which `is_reader` holds, if there are `changes`. #}
{% macro ask_readers_to_rebuild(mart, is_reader=none, changes=none) %}
    update {{ state_table('staging_mart_status') }} set signature = null
    where input_id = {{ mart.id }}{% if changes %} and {{ is_reader }} and exists (select 1 from {{ changes }}){% endif %};
{% endmacro %}
