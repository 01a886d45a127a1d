{#
    dbt builds a `table` or a `view` beside the old one, and then drops the old one. That loses its
    grants and, on PostgreSQL, every view on it. A mart, and a model that a mart reads, is built so
    that both stay. Every other model gets dbt's materialization.
#}

{% materialization view, adapter='postgres' %}
    {{ return(build_mart_view() if is_mart_model() else dbt.materialization_view_default.call_macro()) }}
{% endmaterialization %}

{% materialization table, adapter='postgres' %}
    {{ return(postgres_build_in_place('table') if is_mart_model() else dbt.materialization_table_default.call_macro()) }}
{% endmaterialization %}

{% materialization view, adapter='sqlserver' %}
    {{ return(build_mart_view()) }}
{% endmaterialization %}

{# When the post-hooks run, the old table still exists under its backup's name. #}
{% materialization table, adapter='sqlserver' %}
    {% do prepare_plain_mart() %}
    {% if is_mart_model() %}
        {% do post_hooks.insert(0, {'sql': sqlserver_copy_grants(make_backup_relation(this, 'table'), this), 'transaction': true}) %}
    {% endif %}
    {{ return(dbt.materialization_table_sqlserver.call_macro()) }}
{% endmaterialization %}

{% materialization view, adapter='duckdb' %}
    {{ return(build_mart_view()) }}
{% endmaterialization %}

{% materialization table, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {% do prepare_plain_mart() %}
    {{ return(dbt.materialization_table_duckdb.call_macro()) }}
{% endmaterialization %}
