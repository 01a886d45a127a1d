{# {label: relation}, split into those that one columns_query() can ask about. Each database of SQL Server has its own catalog. #}
{% macro by_catalog(relations) %}
    {% if target.type != 'sqlserver' %}{{ return([relations]) }}{% endif %}
    {% set databases = {} %}
    {% for label, relation in relations.items() %}
        {% do databases.setdefault(sqlserver_database_of(relation), {}).update({label: relation}) %}
    {% endfor %}
    {# The query has a branch for each relation, and the server fails to plan many hundreds. #}
    {% set groups = [] %}
    {% for group in databases.values() %}
        {% for some in group.items() | batch(100) %}{% do groups.append(dict(some)) %}{% endfor %}
    {% endfor %}
    {{ return(groups) }}
{% endmacro %}

{% macro sqlserver_database_of(relation) %}
    {{ return(quote_name(target.database if relation is string else relation.database)) }}
{% endmacro %}

{#
    Alias types are given as their base types. A security policy shows only to a login with VIEW
    DEFINITION on it. UNMASK on one column exists from SQL Server 2022, and gives null before it.
#}
{% macro sqlserver__columns_query(relations) %}
    {%- set database = sqlserver_database_of(relations.values() | first) %}
    {%- set catalog = database ~ '.sys' %}
    select label, name, data_type, is_nullable, collation_name, 0 as is_converted, is_filtered, is_masked
    from (
        {%- for label, relation in relations.items() %}
        {{ 'union all' if not loop.first }}
        select
            '{{ label }}' as label,
            c.column_id,
            c.name collate database_default as name,
            concat(
                case t.name when 'timestamp' then 'rowversion' else t.name end,
                case
                    when t.name in ('varchar', 'nvarchar', 'varbinary') and c.max_length = -1 then '(max)'
                    when t.name in ('nchar', 'nvarchar') then concat('(', c.max_length / 2, ')')
                    when t.name in ('char', 'varchar', 'binary', 'varbinary') then concat('(', c.max_length, ')')
                    when t.name in ('decimal', 'numeric') then concat('(', c.precision, ',', c.scale, ')')
                    when t.name in ('datetime2', 'datetimeoffset', 'time') then concat('(', c.scale, ')')
                end
            ) collate database_default as data_type,
            cast(c.is_nullable as int) as is_nullable,
            coalesce(c.collation_name, '') collate database_default as collation_name,
            {{ adapter.dispatch('has_security_policy', 'mes_curator')(catalog) }} as is_filtered,
            case
                when c.is_masked = 0 then 0
                when has_perms_by_name({{ text_literal(database) }}, 'DATABASE', 'UNMASK') = 1 then 0
                when has_perms_by_name({{ text_literal(relation | string) }}, 'OBJECT', 'UNMASK', c.name, 'COLUMN') = 1 then 0
                else 1
            end as is_masked
        from {{ catalog }}.columns as c
        inner join {{ catalog }}.types as t
            on t.user_type_id = case when c.system_type_id = 240 then c.user_type_id else c.system_type_id end
        where c.object_id = object_id({{ text_literal(relation | string) }})
        {%- endfor %}
    ) as found
    order by column_id
{% endmacro %}

{% macro default__has_security_policy(catalog) -%}
    case when exists (
        select 1
        from {{ catalog }}.security_predicates as predicates
        inner join {{ catalog }}.security_policies as policies on policies.object_id = predicates.object_id
        where predicates.target_object_id = c.object_id and predicates.predicate_type = 0 and policies.is_enabled = 1
    ) then 1 else 0 end
{%- endmacro %}

{% macro default__count_catalog_columns(relation) -%}
    (select count(*) from {{ quote_name(relation.database) }}.sys.columns where object_id = object_id({{ text_literal(relation | string) }}))
{%- endmacro %}
