{#
    For `curator erase`: where a name in `column` can be. The name itself never comes to dbt, which logs what it is given.
    Each of the `groups` is erased in one transaction, which begins with its `lock`. A place's `form` says how it holds the name:

        value   as its whole value          key     the same, in a key, from which it cannot be removed
        text    among other words           json    among the words of a JSON document's texts
#}
{% macro erasure_places(column) %}
    {% set types = read_types(with_former_types(described_types()), ['table', 'versions', 'departures'], session_settings(curator_settings())) %}
    {% set groups, holders, keyed = [], [], [] %}
    {% for type in types %}
        {% set places, is_key = [], column in type.key | map('lower') %}
        {% for table, columns in ((type.table, type.columns), (type.versions, type.version_columns), (type.departures, type.departure_columns)) %}
            {% for name, found in columns.items() if name in (column, 'delete_context') and holds_text(found.type) %}
                {% do places.append(erasure_place(table, found, 'text' if name == 'delete_context' else 'key' if is_key else 'value')) %}
                {% if name == column %}{% do holders.append(found.name) %}{% endif %}
            {% endfor %}
        {% endfor %}
        {% if is_key %}{% do keyed.append(type.name) %}{% endif %}
        {% do groups.append({'type': type.name, 'lock': lock_type(type) if type.id else '', 'places': places}) %}
    {% endfor %}
    {% do groups.append({'type': none, 'lock': '', 'places': state_places()}) %}

    {% set marts = marts_reading([column, 'delete_context']) %}
    {% set readers = keyed + marts_reading([column]) | map(attribute='name') | list %}
    {% set is_personal = holders and (names_a_person(holders[0]) or declared_publishing().values() | selectattr(column, 'defined') | list) %}
    {% set problem = "No curated table has a column of text named '" ~ column ~ "'." if not holders
        else column ~ ' does not look like a person, and figures may depend on it in ' ~ readers | unique | join(', ')
            ~ '. If it does name a person, give it `meta: {publish: false}` in its YAML.' if readers and not is_personal %}
    {% do answer_runner({
        'problem': problem or none, 'groups': groups, 'marts': marts | map(attribute='name') | list,
        'own_words': [missing_context(), key_edit_context()],
    }) %}
{% endmacro %}


{# The `types`, and what stands for each curated table whose model is gone. #}
{% macro with_former_types(types) %}
    {% set known, former = [], [] %}
    {% for type in types %}{% do known.append(id_of(type.table)) %}{% endfor %}
    {% for id, record in read_records().records.items() if id not in known %}
        {% set table = recorded_table(record) %}
        {% do former.append(dict(history_tables(table), id=none, name=record.staging_type_id, table=table, key=record.key_columns.split(', '))) %}
    {% endfor %}
    {{ return(types + former) }}
{% endmacro %}


{% macro erasure_place(table, column, form) %}
    {{ return({'table': table.identifier, 'relation': table | string, 'column': column.name, 'sql': column.sql, 'form': form}) }}
{% endmacro %}


{# The messages and records that can quote a context, a value or a user. #}
{% macro state_places() %}
    {% set places = [] %}
    {% set forms = {'error': 'text', 'refusal': 'text', 'held_deletes': 'text', 'done_by': 'text', 'details': 'json', 'purge_precedents': 'json'} %}
    {% for node in state_nodes() %}
        {% for name in node.columns if name in forms %}
            {% do places.append(erasure_place(state_table(node.name), {'name': name, 'sql': quote_name(name)}, forms[name])) %}
        {% endfor %}
    {% endfor %}
    {{ return(places) }}
{% endmacro %}


{# The marts that have been built and that name or have one of these columns, and the marts that read those. #}
{% macro marts_reading(names) %}
    {% set nodes, relations, found = mart_nodes(), {}, [] %}
    {% for node in nodes %}{% do relations.update({'mart' ~ loop.index: node_relation(node)}) %}{% endfor %}
    {% set columns, built = read_columns(relations) if nodes else {}, [] %}
    {% for node in nodes %}
        {% set own = columns['mart' ~ loop.index] %}
        {% if own %}{% do built.append(node) %}{% endif %}
        {% for name in names if node not in found and (name in own or mentions(node.raw_code, name)) %}{% do found.append(node) %}{% endfor %}
    {% endfor %}
    {# The loop goes on to the nodes that it appends. #}
    {% for parent in found %}
        {% for node in nodes if parent.unique_id in node.depends_on.nodes and node not in found %}{% do found.append(node) %}{% endfor %}
    {% endfor %}
    {{ return(found | select('in', built) | list) }}
{% endmacro %}
