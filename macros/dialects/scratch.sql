{# How a build holds a model's rows. #}

{# The name of this build's `model` view, or of a temporary table such as `batch` or `changes`. #}
{% macro scratch(name) %}
    {% if target.type != 'sqlserver' %}
        {{ return('curator_' ~ name) }}
    {% elif name == 'model' %}
        {# SQL Server has no temporary views. This one's name is this dbt call's alone. #}
        {{ return(quote_name(this.schema) ~ '.' ~ quote_name(this.identifier ~ '__model_' ~ invocation_id[:8])) }}
    {% endif %}
    {{ return('#curator_' ~ name) }}
{% endmacro %}

{% macro create_scratch_view(name, sql) %}
    {%- if target.type == 'sqlserver' %}
    exec({{ text_literal('create view ' ~ name ~ ' as\n' ~ sql) }});
    {%- else %}
    create temporary view {{ name }} as
    {{ sql }}
    ;
    {%- endif %}
{% endmacro %}

{% macro create_scratch_table(name, sql) %}
    {%- if target.type == 'sqlserver' %}{{ return(adapter.dispatch('select_into', 'mes_curator')(name, sql)) }}{% endif %}
    create temporary table {{ name }} as {{ sql }};
{% endmacro %}

{% macro default__select_into(name, sql) %}
    select * into {{ name }} from ({{ sql }}) as scratch;
{% endmacro %}

{% macro drop_scratch() %}
    drop view {{ scratch('model') }};
    {%- if target.type == 'sqlserver' %}
    drop table if exists {{ sqlserver_load_table().include(database=false) }};
    {%- endif %}
    drop table if exists {{ scratch('batch') }}; drop table if exists {{ scratch('changes') }}; drop table if exists {{ scratch('returned') }};
    {%- if can_stage_scratch() %}
    exec sp_releaseapplock @Resource = {{ text_literal('mes_curator scratch ' ~ invocation_id[:8]) }}, @LockOwner = 'Session';
    {%- endif %}
{% endmacro %}

{# `query`, in which curator_model names the rows of `model_sql`. It needs no right but to read. #}
{% macro with_model(model_sql, query) %}
    {% if target.type != 'sqlserver' %}
        {{ return('\nwith curator_model as (\n' ~ modules.re.sub(';\\s*$', '', model_sql) ~ '\n)\n' ~ query ~ '\n') }}
    {% endif %}
    {% set named = sqlserver_named_query(model_sql) %}
    {% if not named %}
        {% do refuse('The model ' ~ model.name ~ ' has its last select in brackets, so SQL Server cannot read it without a view. Take the brackets away.') %}
    {% endif %}
    {{ return(named ~ query) }}
{% endmacro %}

{# Whether with_model() can take this SQL. #}
{% macro can_name_model(model_sql) %}
    {{ return(target.type != 'sqlserver' or sqlserver_named_query(model_sql) is not none) }}
{% endmacro %}
