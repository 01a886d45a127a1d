{# Which columns the lake does not get in clear. A column's meta.publish decides, and else its name. #}

{# Whether a column of text has a name like last_edit_by, ApprovedBy or user_id. The delete log's context has a login. #}
{% macro names_a_person(name) %}
    {% set words = modules.re.sub('[\\W_]+|(?<=[a-z])(?=[A-Z])', '_', name) | lower %}
    {{ return(modules.re.search(
        '(?<!sort)(?<!order)(?<!group)(?<!use)(?<!sell)_by(_id|_name)?$|(edit|edited|created|modified|updated)by$|delete_context$'
        ~ '|(^|_)(user|login|operator|employee|person|supervisor|inspector|approver|technician|badge|e_?mail)(_?(id|name|no|cd|code|desc|address))?_?\\d*$'
        ~ '|(^|_)(first|last|full|sur)_?name$', words
    ) is not none) }}
{% endmacro %}


{% macro holds_text(sql_type) %}
    {{ return(modules.re.match('(n?(var)?char|character|bpchar|n?text|citext)\\b(?!.*\\[)', sql_type) is not none) }}
{% endmacro %}


{# {a model's id: {a column in lower case: true, false or hash}}, for the models whose columns have meta.publish. #}
{% macro declared_publishing() %}
    {% set declared = {} %}
    {% for node in graph.nodes.values() | selectattr('resource_type', 'eq', 'model') %}
        {% for path in ('meta.publish', 'config.meta.publish') %}
            {% for column in node.columns.values() | selectattr(path, 'defined') %}
                {% set word = [column] | map(attribute=path) | first | string | trim | lower %}
                {% if word not in ('true', 'false', 'hash') %}
                    {% do refuse('meta.publish of ' ~ node.name ~ '.' ~ column.name ~ " is '" ~ word ~ "', and has to be true, false or hash.") %}
                {% endif %}
                {% do declared.setdefault(node.unique_id, {}).update({column.name | trim | trim('"[]') | lower: word}) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {{ return(declared) }}
{% endmacro %}


{# What `declared` says of the node's columns. One that a model upstream keeps back is kept back here too, unless the node says otherwise. #}
{% macro publishing_of(node, declared) %}
    {% set upstream, words = [node.unique_id] if declared else [], {} %}
    {# The loop goes on to the ids that it appends. #}
    {% for id in upstream %}
        {% for name, word in declared.get(id, {}).items() if word != 'true' and words.get(name) != 'false' %}{% do words.update({name: word}) %}{% endfor %}
        {% for parent in graph.nodes[id].depends_on.get('nodes', []) if parent in graph.nodes and parent not in upstream %}
            {% do upstream.append(parent) %}
        {% endfor %}
    {% endfor %}
    {{ return(dict(words, **declared.get(node.unique_id, {}))) }}
{% endmacro %}


{# {a column in lower case: `left out` or `hashed`} for the `columns` of a published `table`. `personal` keeps each answer of names_a_person(). #}
{% macro withheld_columns(table, columns, declared, personal) %}
    {% set words, withheld = publishing_of(table.node, declared), {} %}
    {% set own = history_fields('departures') | reject('eq', 'delete_context') | list if table.kind == 'departures' else [] %}
    {% for name, column in columns.items() if name not in own %}
        {% if column.name not in personal %}{% do personal.update({column.name: names_a_person(column.name)}) %}{% endif %}
        {% if name in words or personal[column.name] %}
            {% set word = words.get(name) or ('false' if holds_text(column.type) else 'true') %}
            {% if word != 'true' %}{% do withheld.update({name: 'hashed' if word == 'hash' else 'left out'}) %}{% endif %}
        {% endif %}
    {% endfor %}
    {% if own and key_names(table.node) | map('lower') | select('in', withheld) | list %}{% do withheld.update({'successor_key': 'hashed'}) %}{% endif %}
    {{ return(withheld) }}
{% endmacro %}
