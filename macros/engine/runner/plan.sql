{#
    All that the runner needs to know of the project, so that it holds no list of types, no default
    of a var and no dialect's SQL.
#}
{% macro runner_plan(with_state=true) %}
    {% do check_project() %}
    {% set changed_source = open_copy() if with_state else [] %}
    {% set settings = curator_settings() %}

    {% set state = {} %}
    {% for node in state_nodes() %}
        {% set columns = dict(zip(node.columns, node.columns.values() | map(attribute='data_type'))) %}
        {% do state.update({node.name: {'columns': columns, 'key': node.config.get('unique_key') or []}}) %}
    {% endfor %}

    {% set types, described = {}, described_types() %}
    {% for type in described %}
        {% do types.update({type.name: {
            'id': type.id, 'table': type.table | string, 'key': type.key, 'deletes': type.deletes, 'is_whole': type.is_whole,
            'checksum': model_checksum(graph.nodes[type.id]), 'may_be_absent': type.may_be_absent,
        }}) %}
    {% endfor %}

    {% do answer_runner({
        'protocol': protocol_version(),
        'package': curator_package(),
        'settings': settings,
        'changed_source': changed_source,
        'schema': target.schema,
        'state': state,
        'types': types,
        'marts': mart_nodes() | map(attribute='unique_id') | list,
        'defaults': type_defaults(),
        'format_version': state_format_version(),
        'sql': {
            'utc_now': utc_now(),
            'lease_age': 'abs(' ~ seconds_between('service_last_ran_utc', utc_now()) ~ ')',
            'session': session_settings(settings),
            'see_all_rows': see_all_rows(described | selectattr('scan') | sum(attribute='reads', start=[])),
            'one_off': one_off_hint(),
            'drop_leftovers': sqlserver_drop_leftovers() if target.type == 'sqlserver' else none,
            'blockers': blockers_query(described),
            'server': server_query(),
        },
    }) %}
{% endmacro %}
