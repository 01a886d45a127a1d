{% macro default__first_rows_query(relation, most) -%}
    select 1 as one from {{ relation }} limit {{ most }}
{%- endmacro %}
