{# What the marts need that differs between databases, beyond macros/dialects. #}

{# Takes {name: whether exclusive} in the order given, until the commit. #}
{% macro lock_marts(locks) %}
    {{ return(adapter.dispatch('lock_marts', 'mes_curator')(locks)) }}
{% endmacro %}

{# One process at a time has the file, and dbt builds a mart after its inputs. #}
{% macro duckdb__lock_marts(locks) %}{% endmacro %}

{% macro postgres__lock_marts(locks) %}
    {%- for name, is_exclusive in locks.items() %}
    select pg_advisory_xact_lock{{ '_shared' if not is_exclusive }}(hashtext({{ text_literal('mes_curator ' ~ target.schema ~ ' ' ~ name) }}));
    {%- endfor %}
{% endmacro %}

{% macro sqlserver__lock_marts(locks) %}
    declare @granted int;
    {%- for name, is_exclusive in locks.items() %}
    exec @granted = sp_getapplock @Resource = {{ text_literal('mes_curator ' ~ target.schema ~ ' ' ~ name) }},
        @LockMode = '{{ 'Exclusive' if is_exclusive else 'Shared' }}';
    if @granted < 0 throw 50000, 'Another session is building the marts, and did not finish within the lock timeout.', 1;
    {%- endfor %}
{% endmacro %}


{# Appends the rows of a query, which may begin with CTEs and read scratch tables. #}
{% macro insert_query(table, sql) %}
    {{ return(adapter.dispatch('insert_query', 'mes_curator')(table, sql)) }}
{% endmacro %}

{% macro default__insert_query(table, sql) %}
    insert into {{ table }}
    {{ sql }}
    ;
{% endmacro %}

{# CTEs cannot follow INSERT, and a view cannot read a temporary table. #}
{% macro sqlserver__insert_query(table, sql) %}
    insert into {{ table }} exec({{ text_literal(sql) }});
{% endmacro %}


{# Every join of an incremental mart leads from a few keys into an index. #}
{% macro join_by_index() %}
    {{ return(adapter.dispatch('join_by_index', 'mes_curator')()) }}
{% endmacro %}

{% macro default__join_by_index() %}{% endmacro %}

{# The planner cannot size a join on a time range, and would hash whole tables on the entity. #}
{% macro postgres__join_by_index() %}
    set local enable_hashjoin = off;
    set local enable_mergejoin = off;
    set local enable_seqscan = off;
{% endmacro %}


{# Indexes a new mart. The first index is the one by which rows are replaced. #}
{% macro index_mart(table, indexes) %}
    {{ return(adapter.dispatch('index_mart', 'mes_curator')(table, indexes)) }}
{% endmacro %}

{% macro duckdb__index_mart(table, indexes) %}{% endmacro %}

{% macro postgres__index_mart(table, indexes) %}
    {%- for columns in indexes %}
    create index on {{ table }} ({{ columns | join(', ') }});
    {%- endfor %}
{% endmacro %}

{% macro sqlserver__index_mart(table, indexes) %}
    {%- for columns in indexes %}
    create {{ 'clustered ' if loop.first }}index {{ quote_name('by_' ~ columns | join('_')) }} on {{ table }} ({{ columns | join(', ') }});
    {%- endfor %}
{% endmacro %}


{% macro analyze_mart(table) %}
    {{ return(adapter.dispatch('analyze_mart', 'mes_curator')(table)) }}
{% endmacro %}

{% macro default__analyze_mart(table) %}{% endmacro %}

{% macro postgres__analyze_mart(table) %}
    analyze {{ table }};
{% endmacro %}


{% macro drop_mart(table) %}
    {{ return(adapter.dispatch('drop_mart', 'mes_curator')(table)) }}
{% endmacro %}

{% macro default__drop_mart(table) %}
    drop table {{ table }};
{% endmacro %}

{% macro postgres__drop_mart(table) %}
    drop table {{ table }} cascade;
{% endmacro %}


{# The word that lets a CTE read itself. #}
{% macro recursive() %}
    {{ return(adapter.dispatch('recursive', 'mes_curator')()) }}
{% endmacro %}

{% macro default__recursive() %}{{ return('recursive') }}{% endmacro %}

{% macro sqlserver__recursive() %}{{ return('') }}{% endmacro %}
