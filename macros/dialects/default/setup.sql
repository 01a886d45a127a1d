{% macro default__setup_script(plan) %}
    {% do refuse('There are scripts for SQL Server and PostgreSQL, and this target is ' ~ target.type ~ '. Choose another with --target.') %}
{% endmacro %}


{% macro default__index_removal_script(plan) %}
    {% do default__setup_script(plan) %}
{% endmacro %}


{% macro default__removal_script(plan) %}
    {% do default__setup_script(plan) %}
{% endmacro %}
