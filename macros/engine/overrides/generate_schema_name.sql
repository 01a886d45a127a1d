{#
    dbt calls this for every node while it parses, so the refusal comes before any connection. In a package,
    it calls it only for the package's own nodes. The state tables are always in the target schema.
#}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set name = target.schema ~ ('_' ~ custom_schema_name | trim if custom_schema_name and node.config.materialized != 'state' else '') -%}
    {%- set mes_schema = var('mes_schema', none) | default('', true) | string | trim or 'dbo' -%}
    {%- set mes_database = var('mes_database', none) | default('', true) | string | trim or target.database -%}
    {%- if mes_database | lower == target.database | lower and mes_schema | lower == name | trim | lower -%}
        {%- do exceptions.raise_compiler_error(
            "The target schema '" ~ name ~ "' is the MES schema, and the curator never writes to MES. "
            ~ 'Give the profile another schema, or set the vars mes_database and mes_schema to where MES is.'
        ) -%}
    {%- endif -%}
    {{ name }}
{%- endmacro %}
