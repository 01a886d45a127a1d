{#
    A trigger that fails also fails the plant's transaction. So before the script puts one on a MES table,
    it proves the same trigger on a scratch table with that table's key. Each test is rolled back, and a
    failure ends the script's transaction, so that nothing is installed.
#}

{% macro self_test_rows() %}{{ return(1000) }}{% endmacro %}

{% macro self_test_heading(margin) -%}
-- The self-test. For each table, a user with no right on the log deletes {{ self_test_rows() }} rows from a scratch table
{{ ' ' * margin }}-- that has the same trigger. That is rolled back. If it fails, the script installs nothing.
{%- endmacro %}
