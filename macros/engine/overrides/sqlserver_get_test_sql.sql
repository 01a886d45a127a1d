{# In place of the adapter's, which makes a view in the test's transaction. #}
{% macro sqlserver__get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) %}
    {%- set named = sqlserver_named_query(main_sql) %}
    {%- if not named %}{{ return(dbt.sqlserver__get_test_sql(main_sql, fail_calc, warn_if, error_if, limit)) }}{% endif %}
    {{ named }}
    select
        {{ fail_calc }} as failures,
        case when {{ fail_calc }} {{ warn_if }} then 'true' else 'false' end as should_warn,
        case when {{ fail_calc }} {{ error_if }} then 'true' else 'false' end as should_error
    from (select {{ 'top (' ~ limit ~ ')' if limit is not none }} * from curator_model) as dbt_internal_test
{% endmacro %}
