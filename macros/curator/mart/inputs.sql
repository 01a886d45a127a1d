{# The subquery that live() gives. as_of() passes the `rows` that stand in for the table, and their `time`. #}
{% macro live_rows(name, relation, rows=none, time=none) %}
    {% set columns, rules = input_columns(name), input_rules(name) %}
    {% set kinds, selected = dict(rules.required, **rules.optional), [] %}
    {% if not columns and not kinds %}
        {% do refuse('The mart ' ~ model.name ~ ' reads ' ~ name ~ ', which has no table yet. Enable that type, and let it load.') %}
    {% endif %}
    {% for key, column in columns.items() %}
        {% do selected.append(usable_value(key, kinds[key], columns, rules) ~ ' as ' ~ key if key in kinds else column.sql) %}
    {% endfor %}
    {% for key, kind in kinds.items() if key not in columns %}
        {% if key in rules.optional or not columns %}
            {% do selected.append(('0' if kind == 'flag' else typed_null(kind, columns)) ~ ' as ' ~ key) %}
        {% elif key == rules.start or mentions(model.raw_code, key) %}
            {% do refuse(
                'The mart ' ~ model.name ~ ' needs the column ' ~ key ~ ', which ' ~ name ~ ' does not have. '
                ~ 'If this MES names it otherwise, select it under that name as well in the model ' ~ name ~ '.'
            ) %}
        {% endif %}
    {% endfor %}

    {% set conditions = [is_usable_time(columns[rules.start].sql)] if rules.start in columns else [] %}
    {% if 'is_deleted' in columns %}
        {# A version from before its type had flags has null. #}
        {% do conditions.append(('coalesce(is_deleted, ' ~ boolean_literal(false) ~ ')' if time else 'is_deleted') ~ ' = ' ~ boolean_literal(false)) %}
    {% endif %}
    {% set noted = noted_key(name) %}
    {% if noted %}{% do conditions.append('not ' ~ is_passed_over(node_relation(noting_node(name)), noted, 'curated', time)) %}{% endif %}
    {% set rows = ' from ' ~ (rows or relation) ~ ' as curated' ~ (' where ' ~ conditions | join(' and ') if conditions else '') if columns else ' where 1 = 0' %}
    {# reads_column() goes by the comments. #}
    {{ return('(select /* live */ ' ~ selected | join(', ') ~ ' /* end of live */' ~ rows ~ ')') }}
{% endmacro %}


{# The type of that name, if it is an input of the model and live() may pass over some of its rows. #}
{% macro noting_node(name) %}
    {% for node in (input_nodes() if model.resource_type == 'model' else type_nodes() if model.resource_type != 'unit_test' else []) %}
        {% if node.name == name and is_noting(node) %}{{ return(node) }}{% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{% macro is_noting(node) %}
    {{ return(
        node.config.get('incremental_strategy') == 'curate' and node.config.meta.get('note_missing', true)
        and not (node.depends_on.nodes | join(' ') ~ ' ').count('.mes.staging_db_deleted_log ')
    ) }}
{% endmacro %}


{# The key columns by which that type's departures are found. None if it has no such table yet. #}
{% macro noted_key(name) %}
    {% set node, key = noting_node(name), [] %}
    {% set columns = input_columns(name ~ ' departures', history_tables(node_relation(node)).departures) if node else {} %}
    {% for column in (key_names(node) if columns else []) | map('lower') if column in columns %}{% do key.append(columns[column]) %}{% endfor %}
    {{ return(key if key and input_columns(name) and key | length == key_names(node) | length else none) }}
{% endmacro %}


{# {label: relation} of the model's inputs, and of the departures that live() reads with them. #}
{% macro input_relations() %}
    {% set relations = {} %}
    {% for node in input_nodes() %}
        {% do relations.update({node.name: node_relation(node)}) %}
        {% if is_noting(node) %}{% do relations.update({node.name ~ ' departures': history_tables(node_relation(node)).departures}) %}{% endif %}
    {% endfor %}
    {{ return(relations) }}
{% endmacro %}


{% macro input_rules(name) %}
    {{ return(site_rules(name ~ '__as_input', {'required': {}, 'optional': {}, 'read_as': {}, 'start': none})) }}
{% endmacro %}


{# Text gets the collation of MES, since it will be joined to columns that have it. #}
{% macro typed_null(kind, found) %}
    {% if kind != 'text' %}
        {{ return('cast(null as ' ~ column_type(kind) ~ ')') }}
    {% endif %}
    {% set collations = (found or input_columns('ent')).values() | map(attribute='collation') | select | list %}
    {{ return('cast(null as ' ~ column_type('varchar(254)') ~ ')' ~ (' collate ' ~ collations[0] if collations else '')) }}
{% endmacro %}


{# One query reads the columns of all the model's inputs, and the answer is kept among its results. #}
{% macro input_columns(name, relation=none) %}
    {% set stored = load_result('input_columns') %}
    {% set found = stored.response if stored else {} %}
    {% if name not in found %}
        {% set relations = dict({name: relation or state_table(name)}, **({} if stored or model.resource_type != 'model' else input_relations())) %}
        {% do found.update(read_columns(relations)) %}
    {% endif %}
    {% do store_result('input_columns', response=found) %}
    {{ return(found[name]) }}
{% endmacro %}
