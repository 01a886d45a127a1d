{#
    These read MES's catalog views, and none of its tables. They run outside a transaction, so no lock outlasts
    a statement. A login sees only the tables on which it has some right, such as VIEW DEFINITION.
#}

{# sysdiagrams is where Management Studio keeps its drawings. #}
{% macro sqlserver__catalog_tables_query(in_database, in_schema) %}
    {%- set catalog = quote_name(in_database) ~ '.sys' %}
    select
        o.name as table_name,
        case when o.type = 'U' then 'table' else 'view' end as kind,
        sizes.row_count,
        1 as can_read,
        cast(notes.value as nvarchar(4000)) as comment,
        null as parent
    from {{ catalog }}.objects as o
    inner join {{ catalog }}.schemas as s on s.schema_id = o.schema_id
    left join (
        select p.object_id, sum(p.rows) as row_count from {{ catalog }}.partitions as p where p.index_id in (0, 1) group by p.object_id
    ) as sizes on sizes.object_id = o.object_id
    left join {{ catalog }}.extended_properties as notes
        on notes.class = 1 and notes.major_id = o.object_id and notes.minor_id = 0 and notes.name = N'MS_Description'
    where s.name = {{ text_literal(in_schema) }} and o.type in ('U', 'V') and o.is_ms_shipped = 0 and o.name <> N'sysdiagrams'
{% endmacro %}

{# Alias types are given as their base types. #}
{% macro sqlserver__catalog_columns_query(in_database, in_schema) %}
    {%- set catalog = quote_name(in_database) ~ '.sys' %}
    select
        o.name as table_name,
        c.name as column_name,
        case t.name when N'timestamp' then N'rowversion' else t.name end as data_type,
        cast(c.is_nullable as int) as is_nullable,
        cast(notes.value as nvarchar(4000)) as comment
    from {{ catalog }}.objects as o
    inner join {{ catalog }}.schemas as s on s.schema_id = o.schema_id
    inner join {{ catalog }}.columns as c on c.object_id = o.object_id
    inner join {{ catalog }}.types as t
        on t.user_type_id = case when c.system_type_id = 240 then c.user_type_id else c.system_type_id end
    left join {{ catalog }}.extended_properties as notes
        on notes.class = 1 and notes.major_id = c.object_id and notes.minor_id = c.column_id and notes.name = N'MS_Description'
    where s.name = {{ text_literal(in_schema) }} and o.type in ('U', 'V')
    order by c.column_id
{% endmacro %}

{% macro sqlserver__catalog_keys_query(in_database, in_schema) %}
    {%- set catalog = quote_name(in_database) ~ '.sys' %}
    select
        o.name as table_name,
        i.name as index_name,
        cast(i.is_primary_key as int) as is_primary,
        case when c.is_computed = 0 or i.is_primary_key = 1 then c.name end as column_name
    from {{ catalog }}.objects as o
    inner join {{ catalog }}.schemas as s on s.schema_id = o.schema_id
    inner join {{ catalog }}.indexes as i on i.object_id = o.object_id
    inner join {{ catalog }}.index_columns as k on k.object_id = i.object_id and k.index_id = i.index_id
    inner join {{ catalog }}.columns as c on c.object_id = k.object_id and c.column_id = k.column_id
    where s.name = {{ text_literal(in_schema) }} and o.type in ('U', 'V')
        and i.is_unique = 1 and i.has_filter = 0 and i.is_disabled = 0 and i.is_hypothetical = 0 and k.key_ordinal > 0
    order by k.key_ordinal
{% endmacro %}
