{#
    Each curated table has two history tables beside it, which are written in its transaction.

    <table>_versions     Each row as it was before a build changed it. It has the table's columns, and
                         replaced_at_utc. versions.sql writes it.
    <table>_departures   When and why each row left MES. It has the table's key. departures.sql writes it.
#}
{% macro history_tables(table) %}
    {{ return({
        'versions': api.Relation.create(table.database, table.schema, table.identifier ~ '_versions', type='table'),
        'departures': api.Relation.create(table.database, table.schema, table.identifier ~ '_departures', type='table'),
    }) }}
{% endmacro %}


{# {name: portable type} of the columns that a history table has beyond those of the curated table. #}
{% macro history_fields(kind) %}
    {{ return({'replaced_at_utc': 'timestamp', 'curator_departure': 'varchar(10)'} if kind == 'versions' else {
        'departed_at_utc': 'timestamp', 'departure': 'varchar(10)', 'delete_context': 'text', 'decided_by': 'varchar(10)',
        'recorded_at_utc': 'timestamp', 'ended_at_utc': 'timestamp', 'evidence': 'varchar(10)', 'happened_at_utc': 'timestamp',
        'shape': 'varchar(10)', 'successor_key': 'text', 'displaced_at_utc': 'timestamp', 'corrected_at_utc': 'timestamp',
    }) }}
{% endmacro %}


{# A curated table's `columns` as its versions have them. One that has a name of history_fields() gets mes_ in front. #}
{% macro version_columns(columns) %}
    {% set kept = {} %}
    {% for name, column in columns.items() %}
        {% if name in ('replaced_at_utc', 'curator_departure') %}
            {% do kept.update({'mes_' ~ name: dict(column, name='mes_' ~ name, sql='mes_' ~ name)}) %}
        {% else %}
            {% do kept.update({name: dict(column, type='binary(8)') if column.type == 'rowversion' else column}) %}
        {% endif %}
    {% endfor %}
    {{ return(kept) }}
{% endmacro %}


{# Creates the history tables that `type` lacks, for a curated table that has `columns`. #}
{% macro create_history(type, columns) %}
    {% set statements = [] %}
    {% for kind, existing, wanted in history_shapes(type, columns) if not existing %}
        {% set definitions = column_definitions(wanted) %}
        {% for name, portable in history_fields(kind).items() %}{% do definitions.append(name ~ ' ' ~ column_type(portable) ~ ' null') %}{% endfor %}
        {% do statements.append(create_keyless_table(type[kind], definitions)) %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}


{# For each history table: its kind, the columns that it has, and those of the curated table's `columns` that it needs. #}
{% macro history_shapes(type, columns) %}
    {% set key = {} %}
    {% for name in type.key | map('lower') if name in columns %}{% do key.update({name: columns[name]}) %}{% endfor %}
    {{ return([('versions', type.version_columns, version_columns(columns)), ('departures', type.departure_columns, key)]) }}
{% endmacro %}


{# The columns that a first load gives the curated table, as read_columns() would. #}
{% macro first_columns(type, output) %}
    {% set columns = {} %}
    {% for column in output.data %}{% do columns.update({column.name | lower: column}) %}{% endfor %}
    {% for name, definition in own_columns(type.deletes).items() %}
        {% do columns.update({name: {'name': name, 'sql': name, 'type': definition.split(' ')[0], 'collation': none}}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# The statements that give the history tables the curated table's `columns`, however it came by them. #}
{% macro follow_table(build, columns) %}
    {% set type = build.type %}
    {% set statements = create_history(type, columns) %}
    {% for kind, found, wanted in history_shapes(type, columns) if found %}
        {% set existing = dict(found) %}
        {% for name, portable in history_fields(kind).items() if name not in found %}
            {% do statements.append(add_column(type[kind], name, column_type(portable) ~ ' null')) %}
        {% endfor %}
        {% for old, new in renamed_columns(build, kind, found, wanted) %}
            {% do statements.append(rename_column(type[kind], found[old], wanted[new])) %}
            {% do existing.update({new: existing.pop(old)}) %}
        {% endfor %}
        {% for name, column in wanted.items() if name in found and existing.get(name) == found[name] and found[name].name != column.name %}
            {% do statements.append(rename_column(type[kind], found[name], column)) %}
        {% endfor %}
        {% for name, column in wanted.items() if name not in existing or existing[name].type != column.type %}
            {% if name not in existing %}
                {% do statements.append(add_column(type[kind], column.sql, column_definition(column, false))) %}
            {% elif type_fits(column.type, existing[name].type) %}
            {% elif type_fits(existing[name].type, column.type) or column.type in ('text', 'varchar', 'nvarchar(max)') %}
                {% do statements.append(widen_column(type[kind], column, build)) %}
            {% else %}
                {% do refuse(
                    'The column ' ~ column.name ~ ' is ' ~ column.type ~ ' in ' ~ type.table ~ ', and ' ~ existing[name].type ~ ' in ' ~ type[kind]
                    ~ ', so nothing was written. Alter or rename the second as you did the first.'
                ) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}


{# Pairs of (old, new) names. A column that an operator has renamed keeps its place and its type, and no build has added it. #}
{% macro renamed_columns(build, kind, existing, wanted) %}
    {% set pairs, added = [], build.added | map('lower') | list %}
    {% for old, new in zip(existing | reject('in', history_fields(kind)) | list, wanted | list) if build.type.columns and new not in existing %}
        {% if new not in added and (old not in wanted or old in added) and existing[old].type == wanted[new].type %}
            {% do pairs.append((old, new)) %}
        {% endif %}
    {% endfor %}
    {{ return(pairs) }}
{% endmacro %}


{# {the end of an index's name: its columns}. None is unique: older rows lack a column that the key has gained. #}
{% macro history_indexes(type, kind) %}
    {% set key = key_columns(type) | map(attribute='sql') | list %}
    {% set of_departures = {'key': key, 'verdict': ['departure', 'happened_at_utc'], 'displaced_at': ['displaced_at_utc']} %}
    {% do of_departures.update({'recorded_at': ['recorded_at_utc'], 'ended_at': ['ended_at_utc']}) %}
    {{ return({'key': key, 'replaced_at': ['replaced_at_utc']} if kind == 'versions' else of_departures) }}
{% endmacro %}


{# Not in a first load, which they would slow. They are made when the table is first searched. #}
{% macro index_history(type, kind) %}
    {%- for name, columns in history_indexes(type, kind).items() %}
    {{ create_index_if_missing(type[kind], type[kind].identifier ~ '__' ~ name, columns) }}
    {%- endfor %}
{% endmacro %}
