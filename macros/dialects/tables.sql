{# Making, changing and asking about a table or a schema. #}

{% macro has_schema(name) %}
    {% set schemas = {
        'sqlserver': 'sys.schemas where name',
        'postgres': 'pg_namespace where nspname',
        'duckdb': 'duckdb_schemas() where database_name = ' ~ text_literal(target.database) ~ ' and schema_name',
    }[target.type] %}
    {{ return(query_rows('select count(*) as row_count from ' ~ schemas ~ ' = ' ~ text_literal(name))[0][0] > 0) }}
{% endmacro %}

{% macro create_schema_statement(name) %}
    {%- if target.type == 'sqlserver' %}
    exec({{ text_literal('create schema ' ~ quote_name(name)) }});
    {%- else %}
    create schema if not exists {{ quote_name(name) }};
    {%- endif %}
{% endmacro %}

{# `create`, which is a statement that creates `table`, made to do nothing where the table exists. #}
{% macro unless_table_exists(table, create) %}
    {% if target.type != 'sqlserver' %}{{ return(create | replace('create table', 'create table if not exists', 1)) }}{% endif %}
    if object_id({{ text_literal(table | string) }}) is null exec({{ text_literal(create) }});
{% endmacro %}

{# A table that has no unique index, and can still be updated while a publication includes it. #}
{% macro create_keyless_table(table, definitions) %}
    create table {{ table }} ({{ definitions | join(', ') }});
    {%- if target.type == 'postgres' %}
    alter table {{ table }} replica identity full;
    {%- endif %}
{% endmacro %}

{# 1 if the table is there and this login may read it, and else 0. It reads only the catalog. #}
{% macro may_read(relation) -%}
    {%- set name = text_literal(relation | string) -%}
    {%- if target.type == 'sqlserver' -%}
        case when object_id({{ name }}) is not null and has_perms_by_name({{ name }}, 'OBJECT', 'SELECT') = 1 then 1 else 0 end
    {%- elif target.type == 'postgres' -%}
        {#- to_regclass() fails in a schema that the login may not use. -#}
        case
            when not has_schema_privilege(to_regnamespace({{ text_literal(relation.include(database=false, identifier=false) | string) }}), 'usage') then 0
            when has_any_column_privilege(to_regclass({{ name }}), 'select') then 1 else 0
        end
    {%- else -%}
        (
            select count(*) from information_schema.tables
            where lower(table_catalog) = lower({{ text_literal(relation.database) }}) and lower(table_schema) = lower({{ text_literal(relation.schema) }})
                and lower(table_name) = lower({{ text_literal(relation.identifier) }})
        )
    {%- endif -%}
{%- endmacro %}

{# The number of columns that a table has now. #}
{% macro column_count(relation) -%}
    {%- if target.type == 'sqlserver' -%}
        {{ adapter.dispatch('count_catalog_columns', 'mes_curator')(relation) }}
    {%- elif target.type == 'postgres' -%}
        (select count(*) from pg_attribute where attrelid = {{ text_literal(relation | string) }}::regclass and attnum > 0 and not attisdropped)
    {%- else -%}
        (select count(*) from (describe {{ relation }}))
    {%- endif -%}
{%- endmacro %}

{# The names of the columns that the database computes, in lower case. DuckDB cannot add one to a table. #}
{% macro computed_columns(table) %}
    {% set name = text_literal(table | string) %}
    {% set query = {
        'sqlserver': 'select name from sys.columns where object_id = object_id(' ~ name ~ ') and (is_computed = 1 or system_type_id = 189)',
        'postgres': 'select attname from pg_attribute where attrelid = ' ~ name ~ "::regclass and attgenerated <> ''",
    }.get(target.type) %}
    {{ return(query_rows(query) | map(attribute=0) | map('lower') | list if query else []) }}
{% endmacro %}

{# Existing rows get the definition's default. #}
{% macro add_column(table, name, definition) %}
    {%- if target.type == 'sqlserver' %}
    alter table {{ table }} add {{ name }} {{ definition }}{{ adapter.dispatch('for_old_rows', 'mes_curator')() if ' default ' in definition }};
    {%- else %}
    alter table {{ table }} add column {{ name }} {{ modules.re.sub(' null$', '', definition) }};
    {%- endif %}
{% endmacro %}

{% macro default__for_old_rows() %}
    {{ return(' with values') }}
{% endmacro %}

{# The column `old` gets the name of the column `new`. #}
{% macro rename_column(table, old, new) %}
    {%- if target.type == 'sqlserver' %}
    exec sp_rename {{ text_literal(table.include(database=false) ~ '.' ~ old.sql) }}, {{ text_literal(new.name) }}, 'COLUMN';
    {%- else %}
    alter table {{ table }} rename column {{ old.sql }} to {{ new.sql }};
    {%- endif %}
{% endmacro %}

{# Of a curated table or its history. May drop the indexes that `build` makes: the build then creates them again. #}
{% macro widen_column(table, column, build) %}
    {%- if target.type == 'sqlserver' %}
        {{ return(adapter.dispatch('alter_indexed_column', 'mes_curator')(table, column, build)) }}
    {%- elif target.type == 'postgres' %}
        {{ return(postgres_retype_columns(table, [column]) | join('\n')) }}
    {%- endif %}
    {#- DuckDB cannot alter a table that has an index, so it is copied. #}
    create or replace table {{ table }} as
    select * replace (cast({{ column.sql }} as {{ column.type }}) as {{ column.sql }}) from {{ table }};
    {%- if 'is_deleted' in build.type.columns and table.identifier == build.type.table.identifier %}
    alter table {{ table }} alter column is_deleted set default false;
    {%- endif %}
{% endmacro %}
