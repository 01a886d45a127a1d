{# A type's key, in SQL. #}

{% macro key_columns(type) %}
    {% set columns = [] %}
    {% for name in type.key %}
        {% do columns.append(
            type.columns.get(name | lower) or type.source_columns.get(name | lower) or {'name': name, 'sql': quote_name(name)}
        ) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# The key's columns, each after `prefix`, as a select list. #}
{% macro key_list(type, prefix='') -%}
    {{ prefix }}{{ key_columns(type) | join(', ' ~ prefix, attribute='sql') }}
{%- endmacro %}


{# The key of the row `alias` as one text, with / between its parts. #}
{% macro joined_key(type, alias) -%}
    concat({% for column in key_columns(type) %}{{ own_text(value_as_text(alias ~ '.' ~ column.sql, column)) }}, {{ "'')" if loop.last else "'/', " }}{% endfor %}
{%- endmacro %}


{# Whether the rows `one` and `other` have the same key. Each has the key's columns under their own names. #}
{% macro same_key(type, one, other) -%}
    {%- for column in key_columns(type) %}{{ ' and ' if not loop.first }}{{ one }}.{{ column.sql }} = {{ other }}.{{ column.sql }}{% endfor -%}
{%- endmacro %}


{# Whether the row `mes` has the key whose columns are named by `prefix`, or else are `values`. #}
{% macro mes_has_key(type, prefix, values=none) -%}
    {%- for column in key_columns(type) -%}
        {%- set in_mes = converted_value(type.source_columns.get(column.name | lower, column), 'mes.') %}
        {{ ' and ' if not loop.first }}{{ in_mes }} = {{ prefix }}{{ (values[loop.index0] if values else column).sql }}
    {%- endfor -%}
{%- endmacro %}


{% macro is_in_mes(type, alias='curated') -%}
    exists (select 1 from {{ type.source }} as mes where {{ mes_has_key(type, alias ~ '.') }})
{%- endmacro %}


{# A model may compute its key. MES can be asked for a curated key only where it has the same columns. #}
{% macro has_plain_key(type) %}
    {% for name in type.key | map('lower') if name not in type.source_columns or not type_fits(type.source_columns[name].type, type.columns[name].type) %}
        {{ return(false) }}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}
