{% macro duckdb_is_in_schema(in_database, in_schema) -%}
    lower(database_name) = lower({{ text_literal(in_database) }}) and lower(schema_name) = lower({{ text_literal(in_schema) }})
{%- endmacro %}

{% macro duckdb__catalog_tables_query(in_database, in_schema) %}
    select table_name, 'table' as kind, estimated_size as row_count, 1 as can_read, comment, null as parent
    from duckdb_tables()
    where {{ duckdb_is_in_schema(in_database, in_schema) }}
    union all
    select view_name, 'view', null, 1, comment, null
    from duckdb_views()
    where {{ duckdb_is_in_schema(in_database, in_schema) }} and not internal
{% endmacro %}

{% macro duckdb__catalog_columns_query(in_database, in_schema) %}
    select table_name, column_name, lower(data_type) as data_type, is_nullable::int as is_nullable, comment
    from duckdb_columns()
    where {{ duckdb_is_in_schema(in_database, in_schema) }}
    order by column_index
{% endmacro %}

{# An index gives its columns as SQL, so a name may have quotes around it. #}
{% macro duckdb__catalog_keys_query(in_database, in_schema) %}
    with unique_keys as (
        select table_name, constraint_name as index_name, constraint_type = 'PRIMARY KEY' as is_primary, constraint_column_names as names
        from duckdb_constraints()
        where {{ duckdb_is_in_schema(in_database, in_schema) }} and constraint_type in ('PRIMARY KEY', 'UNIQUE')
        union all
        select table_name, index_name, false, [
            case when part like '"%"' then replace(part[2:-2], '""', '"') else part end
            for part in try_cast(expressions as varchar[])
        ]
        from duckdb_indexes()
        where {{ duckdb_is_in_schema(in_database, in_schema) }} and is_unique
    )
    select table_name, index_name, is_primary::int as is_primary, column_name
    from (select *, unnest(names) as column_name, generate_subscripts(names, 1) as place from unique_keys)
    order by place
{% endmacro %}
