{# What PostgreSQL's planner has to be told. #}

{#
    Keeps the planner from scanning a large `table` to join a small `batch`. A temporary table has no
    statistics, and the planner guesses it large enough for a hash join.
#}
{% macro prefer_key_lookups(table, batch) %}
    {%- if target.type != 'postgres' %}{{ return('') }}{% endif %}
    select set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true)
    from pg_class
    where oid = {{ text_literal(table | string) }}::regclass and reltuples > 1000 + 10 * (select count(*) from {{ batch }});
{% endmacro %}

{# Until join_freely(). For a range of a growing table, which the planner takes for empty and would read again for each row. #}
{% macro join_without_loops() %}
    {%- if target.type != 'postgres' %}{{ return('') }}{% endif %}
    set local enable_nestloop = off;
{% endmacro %}

{#
    Under join_by_index(), a table with no index adds a vast cost to every plan. Beside that they all look alike, and the planner
    takes one that reads a whole mart only because it gives the rows in order. `columns` are all that the scratch table has.
#}
{% macro index_scratch(table, columns) %}
    {%- if target.type != 'postgres' %}{{ return('') }}{% endif %}
    create index on {{ table }} ({{ columns | join(', ') }});
{% endmacro %}

{#
    A query's CTEs, and its last select as a subquery. The planner merges no subquery that has CTEs into the query around it, and so
    builds each row anew to leave out a column. Returns none unless that select is plainly in no brackets, text or comment.
#}
{% macro split_at_last_select(query) %}
    {% set parts = modules.re.fullmatch("(?s)(.*\\n\\)\\s*\\n(?:--[^\\n]*\\n)*)(select\\s[^)'$/;]*)", query) %}
    {{ return((parts[1], '(' ~ parts[2] ~ '\n)') if parts else none) }}
{% endmacro %}

{# Gives this transaction the memory to sort and join whole tables. #}
{% macro make_room_for_all_rows() %}
    {%- if target.type != 'postgres' %}{{ return('') }}{% endif %}
    select set_config('work_mem', '128MB', true) where pg_size_bytes(current_setting('work_mem')) < pg_size_bytes('128MB');
{% endmacro %}

{# Autovacuum sees no temporary table, and no row before its commit. A small sample tells how many rows a join will meet. #}
{% macro update_statistics(table, columns) %}
    {%- if target.type != 'postgres' %}{{ return('') }}{% endif %}
    set local default_statistics_target = 10;
    analyze {{ table }} ({{ columns }});
{% endmacro %}
