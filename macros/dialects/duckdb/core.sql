{# DuckDB would round '1.5' to an integer. #}
{% macro duckdb__parsed_key(text, column) %}
    {%- if 'int' in column.type -%}
        case when regexp_full_match({{ text }}, ' *[-+]?[0-9]+ *') then try_cast({{ text }} as {{ column.type }}) end
    {%- else -%}
        try_cast({{ text }} as {{ column.type }})
    {%- endif -%}
{% endmacro %}

{# As bytes, since a column or a session can have a collation that ignores case. #}
{% macro duckdb__rows_differ(left, right, columns) %}
    {% set tests = [] %}
    {% for column in columns %}
        {% set as_bytes = 'encode' if column.type == 'varchar' else '' %}
        {% do tests.append(as_bytes ~ '(' ~ left ~ '.' ~ column.sql ~ ') is distinct from ' ~ as_bytes ~ '(' ~ right ~ '.' ~ column.sql ~ ')') %}
    {% endfor %}
    {{ return('(' ~ tests | join('\n or ') ~ ')') }}
{% endmacro %}

{% macro duckdb__columns_query(relations) %}
    select
        wanted.label,
        column_name,
        case when data_type like 'ENUM%' or data_type like 'STRUCT%' then data_type else lower(data_type) end as data_type,
        is_nullable::int as is_nullable,
        '' as collation_name,
        0 as is_converted,
        0 as is_filtered,
        0 as is_masked
    from (values
        {%- for label, relation in relations.items() %}
        {%- set path = ['temp', 'main', relation] if relation is string else [relation.database, relation.schema, relation.identifier] %}
        ('{{ label }}'{% for part in path %}, '{{ part | lower | replace("'", "''") }}'{% endfor %}){{ ',' if not loop.last }}
        {%- endfor %}
    ) as wanted (label, in_database, in_schema, name)
    join duckdb_columns() on lower(database_name) = in_database and lower(schema_name) = in_schema and lower(table_name) = name
    order by column_index
{% endmacro %}

{# Rows are stored in the order written, so DuckDB finds recent ones without an index. #}
{% macro duckdb__create_index_if_missing(table, name, columns, is_unique, included) %}
    {%- if is_unique %}
    create unique index if not exists {{ quote_name(name) }} on {{ table }} ({{ columns | join(', ') }});
    {%- endif %}
{% endmacro %}

{% macro duckdb__blockers_query(types) %}
    {{ return(none) }}
{% endmacro %}
