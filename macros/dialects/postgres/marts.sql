{% macro postgres__lock_marts(locks) %}
    {%- for name, is_exclusive in locks.items() %}
    select pg_advisory_xact_lock{{ '_shared' if not is_exclusive }}(hashtext({{ text_literal('mes_curator ' ~ target.schema ~ ' ' ~ name) }}));
    {%- endfor %}
{% endmacro %}


{# The planner cannot size a join on a time range, and would hash whole tables on the entity. #}
{% macro postgres__join_by_index() %}
    set local enable_hashjoin = off;
    set local enable_mergejoin = off;
    set local enable_seqscan = off;
{% endmacro %}


{% macro postgres__join_freely() %}
    set local enable_hashjoin to default;
    set local enable_mergejoin to default;
    set local enable_seqscan to default;
    set local enable_nestloop to default;
{% endmacro %}


{# A first load leaves this to autovacuum, which comes after the marts. One transaction a table, so that two marts cannot deadlock. #}
{% macro postgres__analyze_new_tables(tables) %}
    {%- for table in tables %}
    commit; begin;
    do {{ text_literal(
        'begin if not exists (select 1 from pg_stats where schemaname = ' ~ text_literal(table.schema) ~ ' and tablename = '
        ~ text_literal(table.identifier) ~ " and attname <> 'curated_at_utc') then analyze " ~ table ~ '; end if; end'
    ) }};
    {%- endfor %}
{% endmacro %}


{% macro postgres__finish_rebuild(table) %}
    analyze {{ table }};
{% endmacro %}


{% macro postgres__comparable(column) %}
    {{ return(column.sql ~ ('::text' if column.type in ('json', 'xml', 'point', 'citext') else '')) }}
{% endmacro %}


{% macro postgres__table_fingerprint(table, key) -%}
    concat_ws('/', pg_relation_filenode({{ text_literal(table | string) }}::regclass)
    {%- if key %}, (select concat_ws('/', {{ key | join(', ') }}) from {{ table }} order by {{ key | join(' desc, ') }} desc limit 1){% endif %})
{%- endmacro %}


{#
    A view can be made again only with its owner's rights, so as few are touched as can be: none for a
    column at the end, and only its readers for a column with a new type. The rows go in before the
    views come back, since a materialized one is refreshed then.
#}
{% macro postgres__reshape_mart(table, existing, wanted, fill) %}
    {% if not begins_with_columns(wanted, existing) %}
        {% set statements = ['drop table ' ~ table ~ ';', create_mart_table(table, wanted), fill] %}
        {{ return(keeping_views(table, statements, rebuilt=mart_views()) | join) }}
    {% endif %}
    {% set statements, retyped = [delete_all_rows(table)], [] %}
    {% for name, column in wanted.items() %}
        {% if name not in existing %}
            {% do statements.append(add_column(table, column.sql, column_definition(column, false))) %}
        {% elif column.type != existing[name].type or existing[name].is_converted %}
            {% do statements.append('alter table ' ~ table ~ ' alter column ' ~ column.sql ~ ' type ' ~ column.type ~ ' using null;') %}
            {% do retyped.append(column.name) %}
        {% endif %}
    {% endfor %}
    {% do statements.append(fill) %}
    {{ return((keeping_views(table, statements, retyped, mart_views()) if retyped else statements) | join('\n')) }}
{% endmacro %}


{% macro postgres__build_mart_view() %}
    {{ return(postgres_build_in_place('view')) }}
{% endmacro %}
