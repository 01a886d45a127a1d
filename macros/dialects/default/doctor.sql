{% macro default__rolled_back(statements) %}
    begin transaction;
    {{ statements | join('\n') }}
    rollback;
{% endmacro %}
