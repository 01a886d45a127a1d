{#
    Under dbt's --defer, a model's input can be another copy's table. Its history tables and the state tables that
    tell of it are then that copy's too. They are only read.
#}

{# Whether ref() gives the other copy's table. This is dbt's own rule, since ref() cannot be asked for an ephemeral model's inputs. #}
{% macro is_deferred(node) %}
    {% if not (invocation_args_dict.get('defer') and node.defer_relation) %}{{ return(false) }}{% endif %}
    {% set is_favoured = invocation_args_dict.get('favor_state') and node.unique_id not in selected_resources %}
    {{ return(is_favoured or not adapter.get_relation(node.database, node.schema, node.alias)) }}
{% endmacro %}


{% macro input_relation(node) %}
    {{ return(node_relation(node.defer_relation if is_deferred(node) else node)) }}
{% endmacro %}


{# The node of that name, or none. A unit test has no `graph`, and dbt gives it a manifest of its inputs. #}
{% macro named_input(name) %}
    {% set nodes = builtins.ref.manifest.nodes if model.resource_type == 'unit_test' else graph.nodes %}
    {{ return(nodes.values() | selectattr('name', 'eq', name) | selectattr('resource_type', 'eq', 'model') | first | default(none)) }}
{% endmacro %}


{# The state table `name` of the copy that has the type `node`. #}
{% macro state_table_of(node, name) %}
    {% set other = named_input(name).defer_relation if node and is_deferred(node) else none %}
    {{ return(node_relation(other) if other else state_table(name)) }}
{% endmacro %}


{% macro write_status_of(node) %}
    {{ return(state_table_of(node, 'staging_write_status')) }}
{% endmacro %}


{# For a model that selects from a state table. reads_other_copy() looks for the comment. #}
{% macro state_input(name, type_name) %}
    {% set table = state_table_of(named_input(type_name) if execute and invocation_args_dict.get('defer') else none, name) %}
    {{ return(table ~ (' /* of another copy */' if table | string != state_table(name) | string else '')) }}
{% endmacro %}


{# A type that has no table reads as empty, which is right for one that a site has disabled, and wrong for a whole copy. #}
{% macro refuse_empty_deferral(name) %}
    {% if invocation_args_dict.get('defer') and model.resource_type != 'unit_test' %}
        {% set marks = write_status_of(named_input(name)) %}
        {% if not read_columns({'status': marks}).status or not count_rows(marks ~ ' where last_mes_polled_at_utc is not null') %}
            {% do refuse(
                model.name ~ ' reads ' ~ name ~ ', and --defer finds no curated table in ' ~ marks.schema
                ~ ". Make the manifest of --state with production's target, and check that this login may read that schema."
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}


{% macro reads_other_copy() %}
    {% if '/* of another copy */' in (compiled_code or '') %}{{ return(true) }}{% endif %}
    {% set nodes = input_nodes() if invocation_args_dict.get('defer') else [] %}
    {# The loop goes on to the nodes that it appends. #}
    {% for node in nodes %}
        {% if is_deferred(node) %}{{ return(true) }}{% endif %}
        {% if node.config.get('materialized') == 'ephemeral' %}{% do nodes.extend(input_nodes(node)) %}{% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}
