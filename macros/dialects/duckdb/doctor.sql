{# One process owns the file, and finds recent rows without an index. #}
{% macro duckdb__table_facts(relation, column) %}
    {{ return((1, 1, 1)) }}
{% endmacro %}


{# What else a build does, as {what to say if it is refused: statements}. #}
{% macro duckdb__further_trials(nodes) %}
    {{ return({}) }}
{% endmacro %}


{# Those rows of (schema, table, right) whose table exists, and whose right this login lacks. #}
{% macro duckdb__missing_table_rights(wanted) %}
    {{ return([]) }}
{% endmacro %}


{% macro duckdb__delete_triggers(type) %}
    {{ return(none) }}
{% endmacro %}
