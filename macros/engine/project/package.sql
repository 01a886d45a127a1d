{# What it takes to be a package in another team's dbt project. docs/how-to/package.md is the guide. #}

{# The dbt project or package that holds these macros. A site may have renamed its copy. #}
{% macro curator_package() %}
    {{ return('mes_curator' if mes_curator is defined else project_name) }}
{% endmacro %}


{% macro is_used_as_package() %}
    {{ return(curator_package() != project_name) }}
{% endmacro %}


{#
    Calls the macro `name` for a model of another project. dbt looks a macro's name up among those of the
    model's own project, even inside a macro of ours. So ours are lent to the model for this one call.
    Each macro that such a model can reach starts by calling this, if it cannot see curator_settings().
#}
{% macro with_curator_macros(name) %}
    {% set before = dict(context) %}
    {% do context.update(mes_curator) %}
    {% set result = context[name](*varargs, **kwargs) %}
    {% for lent in mes_curator %}{% do context.pop(lent) %}{% endfor %}
    {% do context.update(before) %}
    {{ return(result) }}
{% endmacro %}


{# The models that the curator answers for: all of a site's copy, but not those of a team that uses the package. #}
{% macro curator_models() %}
    {% set own = graph.nodes.values() | selectattr('resource_type', 'eq', 'model') | selectattr('package_name', 'eq', curator_package()) | list %}
    {{ return((own + type_nodes() + mart_nodes()) | unique(case_sensitive=true, attribute='unique_id') | list) }}
{% endmacro %}


{# Our state tables know a model by its name alone, and by default dbt gives our ref() the team's model of that name. #}
{% macro check_model_names() %}
    {% set models = curator_models() %}
    {% for node in models if node.package_name != curator_package() and 'model.' ~ curator_package() ~ '.' ~ node.name in graph.nodes %}
        {% do refuse(
            'Nothing was built: ' ~ node_label(node) ~ ' has the name of a model of mes_curator, and would be taken for it. '
            ~ 'Rename it, or disable ours. If it is not a type or a mart, and no mart of yours reads it, it is enough to set the flag '
            ~ 'require_ref_searches_node_package_before_root to true in dbt_project.yml.'
        ) %}
    {% endfor %}
{% endmacro %}
