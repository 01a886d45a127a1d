{% macro postgres_is_in_schema(in_database, in_schema) -%}
    {%- if in_database != target.database %}
        {%- do refuse('PostgreSQL cannot read the database ' ~ in_database ~ ' from the database ' ~ target.database
            ~ '. Keep MES and the curated schema in one database, and leave the var mes_database unset.') %}
    {%- endif -%}
    c.relnamespace = (select oid from pg_namespace where nspname = {{ text_literal(in_schema) }}) and c.relkind in ('r', 'p', 'v', 'm', 'f')
{%- endmacro %}

{# A table that was analyzed while empty has 0 rows in the statistics, and those of a parent leave out its children. #}
{% macro postgres__catalog_tables_query(in_database, in_schema) %}
    select
        c.relname as table_name,
        case when c.relkind in ('r', 'p') then 'table' else 'view' end as kind,
        case when c.reltuples > 0 and not c.relhassubclass then c.reltuples::bigint end as row_count,
        (has_schema_privilege(c.relnamespace, 'usage') and has_table_privilege(c.oid, 'select'))::int as can_read,
        obj_description(c.oid, 'pg_class') as comment,
        (
            select min(parent.relname::text) from pg_inherits
            join pg_class as parent on parent.oid = inhparent
            where inhrelid = c.oid and parent.relnamespace = c.relnamespace
        ) as parent
    from pg_class as c
    where {{ postgres_is_in_schema(in_database, in_schema) }}
{% endmacro %}

{% macro postgres__catalog_columns_query(in_database, in_schema) %}
    select
        c.relname as table_name,
        attname as column_name,
        coalesce(converted.data_type, format_type(atttypid, atttypmod)) as data_type,
        (not attnotnull)::int as is_nullable,
        col_description(c.oid, attnum) as comment
    from pg_class as c
    join pg_attribute on attrelid = c.oid and attnum > 0 and not attisdropped
    left join lateral ({{ postgres_converted_type() }}) as converted on true
    where {{ postgres_is_in_schema(in_database, in_schema) }}
    order by attnum
{% endmacro %}

{# A query of a table also gives the rows of those that inherit from it, which its indexes do not cover. #}
{% macro postgres__catalog_keys_query(in_database, in_schema) %}
    select c.relname as table_name, i.relname as index_name, indisprimary::int as is_primary, attname as column_name
    from pg_class as c
    join pg_index on indrelid = c.oid
    join pg_class as i on i.oid = indexrelid
    cross join lateral unnest(indkey::int2[]) with ordinality as part (number, place)
    join pg_attribute on attrelid = c.oid and attnum = part.number
    where {{ postgres_is_in_schema(in_database, in_schema) }}
        and indisunique and indisvalid and indpred is null and indexprs is null and part.place <= indnkeyatts
        and (c.relkind = 'p' or not exists (select 1 from pg_inherits where inhparent = c.oid))
    order by part.place
{% endmacro %}
