{#
    Types are incremental models with the strategy "curate". dbt's own materialization cannot serve
    them: it commits a first load before its hooks on SQL Server, rewrites unchanged rows, and takes
    a dozen round trips. Every other incremental model still gets dbt's. That is called with call_macro(),
    since dbt runs a Python model only when its own materialization is the one macro on the call stack.
#}

{% materialization incremental, adapter='postgres' %}
    {% do prepare_plain_mart() %}
    {{ return(curate() if config.get('incremental_strategy') == 'curate' else dbt.materialization_incremental_default.call_macro()) }}
{% endmaterialization %}

{% materialization incremental, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {% do prepare_plain_mart() %}
    {{ return(curate() if config.get('incremental_strategy') == 'curate' else dbt.materialization_incremental_duckdb.call_macro()) }}
{% endmaterialization %}

{% materialization incremental, adapter='sqlserver' %}
    {% do prepare_plain_mart() %}
    {{ return(curate() if config.get('incremental_strategy') == 'curate' else dbt.materialization_incremental_sqlserver.call_macro()) }}
{% endmaterialization %}
