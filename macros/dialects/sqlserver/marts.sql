{# Drops `table`, and gives its grants to the one that the statement `make` puts in its place. #}
{% macro sqlserver_replace_table(table, make) %}
    {{ return(sqlserver_copy_grants(table, table, between=adapter.dispatch('drop_mart_table', 'mes_curator')(table) ~ make)) }}
{% endmacro %}


{% macro default__drop_mart_table(table) %}
    {{ return('drop table ' ~ table ~ ';') }}
{% endmacro %}


{# Reads the grants and denials on `source`, runs `between`, and gives them to `table`. A column's go with the column. #}
{% macro sqlserver_copy_grants(source, table, between='') %}
    {%- set name = table.include(database=false) | string %}
    declare @grants nvarchar(max);
    select @grants = string_agg(cast(statement as nvarchar(max)), N'; ') within group (order by minor_id)
    from (
        select minor_id, concat(
            case when minor_id <> 0 then concat(
                {{ text_literal('if col_length(' ~ text_literal(name) ~ ', N') }},
                quotename(col_name(major_id, minor_id), N''''), N') is not null '
            ) end,
            case state when 'D' then N'deny' when 'R' then N'revoke' else N'grant' end, N' ',
            permission_name collate database_default, {{ text_literal(' on ' ~ name) }},
            case when minor_id <> 0 then concat(N' (', quotename(col_name(major_id, minor_id)), N')') end,
            N' to ', quotename(user_name(grantee_principal_id)),
            case when state = 'W' then N' with grant option' end
        ) as statement
        from sys.database_permissions
        where class = 1 and major_id = object_id({{ text_literal(source | string) }})
    ) as granted;
    {{ between }}
    if @grants is not null exec sp_executesql @grants;
{% endmacro %}


{% macro default__query_literal(sql) %}
    {{ return(text_literal(sql)) }}
{% endmacro %}


{% macro sqlserver__lock_marts(locks) %}
    declare @granted int;
    {%- for name, is_exclusive in locks.items() %}
    exec @granted = sp_getapplock @Resource = {{ text_literal('mes_curator ' ~ target.schema ~ ' ' ~ name) }},
        @LockMode = '{{ 'Exclusive' if is_exclusive else 'Shared' }}';
    if @granted < 0 throw 50000, 'Another session is building the marts, and did not finish within the lock timeout.', 1;
    {%- endfor %}
{% endmacro %}


{# CTEs cannot follow INSERT, and a view cannot read a temporary table. #}
{% macro sqlserver__insert_query(table, sql) %}
    insert into {{ table }} exec({{ adapter.dispatch('query_literal', 'mes_curator')(sql) }});
{% endmacro %}


{% macro sqlserver__index_mart(table, indexes) %}
    {%- for columns in indexes %}
    {%- set name = 'by_' ~ columns | join('_') %}
    {{ sqlserver_main_index(table, name, columns) if loop.first else 'create index ' ~ quote_name(name) ~ ' on ' ~ table ~ ' (' ~ columns | join(', ') ~ ');' }}
    {%- endfor %}
{% endmacro %}


{% macro sqlserver__comparable(column) %}
    {{ return('cast(cast(' ~ column.sql ~ ' as nvarchar(max)) as varbinary(max))' if column.collation else column.sql) }}
{% endmacro %}


{% macro sqlserver__table_fingerprint(table, key) -%}
    concat(N'', object_id({{ text_literal(table | string) }})
    {%- if key %}, (
        select top 1 concat(N''{% for name in key %}, N'/', convert(nvarchar(400), {{ name }}, 126) collate database_default{% endfor %})
        from {{ table }} order by {{ key | join(' desc, ') }} desc
    ){% endif %})
{%- endmacro %}


{% macro sqlserver__recursive() %}{{ return('') }}{% endmacro %}


{% macro sqlserver__inlined() %}{{ return('') }}{% endmacro %}


{% macro sqlserver__reshape_mart(table, existing, wanted, fill) %}
    {% do adapter.execute(sqlserver_replace_table(table, create_mart_table(table, wanted))) %}
    {{ return(fill) }}
{% endmacro %}


{# A tab, a line end and a non-breaking space count as spaces. replace() gives a type too wide for an index. #}
{% macro sqlserver__name_key(name) %}
    {% set spaced = 'replace(' * 4 ~ name ~ ", nchar(9), N' '), nchar(10), N' '), nchar(13), N' '), nchar(160), N' ')" %}
    {{ return('cast(lower(ltrim(rtrim(' ~ spaced ~ '))) as nvarchar(450))') }}
{% endmacro %}
