{# The models that a cycle builds last: those under our models/marts, those materialized as a mart, and the models that they read. #}
{% macro mart_nodes() %}
    {% set models = graph.nodes.values() | selectattr('resource_type', 'eq', 'model')
        | rejectattr('config.incremental_strategy', 'eq', 'curate') | rejectattr('config.materialized', 'eq', 'state') | list %}
    {% set ids, found, package = models | map(attribute='unique_id') | list, [], curator_package() %}
    {% for node in models if (node.fqn[1] == 'marts' and node.package_name == package) or node.config.materialized in ('mart', 'mart_view') %}
        {% do found.append(node.unique_id) %}
    {% endfor %}
    {# The loop goes on to the ids that it appends. #}
    {% for id in found %}
        {% for parent in graph.nodes[id].depends_on.nodes if parent in ids and parent not in found %}
            {% do found.append(parent) %}
        {% endfor %}
    {% endfor %}
    {{ return(models | selectattr('unique_id', 'in', found) | list) }}
{% endmacro %}


{% macro is_type(node) %}
    {{ return(node.config.get('incremental_strategy') == 'curate') }}
{% endmacro %}


{% macro is_view(node) %}
    {{ return(node.config.materialized in ('view', 'mart_view')) }}
{% endmacro %}


{% macro is_mart_model() %}
    {{ return(not is_type(model) and model.unique_id in mart_nodes() | map(attribute='unique_id')) }}
{% endmacro %}


{% macro mart_views() %}
    {% set views = [] %}
    {% for node in mart_nodes() if is_view(node) %}
        {% do views.append(node_relation(node)) %}
    {% endfor %}
    {{ return(views) }}
{% endmacro %}


{% macro input_nodes(node=none) %}
    {% set nodes = [] %}
    {% for id in (node or model).depends_on.nodes | unique | sort %}
        {% do nodes.append(graph.nodes.get(id) or graph.sources[id]) %}
    {% endfor %}
    {{ return(nodes) }}
{% endmacro %}


{% macro node_relation(node) %}
    {{ return(api.Relation.create(node.database, node.schema, node.alias or node.identifier, type='table')) }}
{% endmacro %}


{# Whether SQL has `name` as a whole word, in any letter case. A pattern that starts with the word is many times quicker. #}
{% macro mentions(sql, name) %}
    {% set word = modules.re.escape(name | lower) %}
    {{ return(modules.re.search(word ~ '(?!\\w)(?<!\\w' ~ word ~ ')', sql | lower) is not none) }}
{% endmacro %}


{% macro selects_star(sql) %}
    {{ return(modules.re.search('(?i)(select|distinct|[.,])\\s*\\*', sql) is not none) }}
{% endmacro %}
