{#
    A mart that is a view, and keeps its grants and the views on it. In a site's copy, `view` does the same.
    This one also does in a package, where dbt ignores what overrides/table_and_view.sql replaces.
#}
{% materialization mart_view, default %}
    {{ return(mes_curator.with_curator_macros('build_mart_view') if curator_settings is undefined else build_mart_view()) }}
{% endmaterialization %}


{% macro is_view(node) %}
    {{ return(node.config.materialized in ('view', 'mart_view')) }}
{% endmacro %}
