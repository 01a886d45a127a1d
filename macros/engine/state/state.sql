{#
    State tables are declared by the models in models/state: the YAML gives the columns and the key,
    and the SQL the rows that have to exist. Nothing ever rebuilds one, or overwrites a row.
#}

{% materialization state, default %}
    {# The project's on-run-start hook has done the work, so that a --select cannot skip it. #}
    {% do store_raw_result('main', message='in place', code='', rows_affected=0) %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}


{% macro state_table(name) %}
    {{ return(api.Relation.create(target.database, target.schema, name, type='table')) }}
{% endmacro %}


{% macro state_nodes() %}
    {{ return(graph.nodes.values() | selectattr('config.materialized', 'eq', 'state') | sort(attribute='name')) }}
{% endmacro %}


{#
    Raise this when an older runner could no longer use the tables, or would lose what this one keeps.
    Format 2 has history tables, and format 3 the facts of each departure.
#}
{% macro state_format_version() %}
    {{ return(3) }}
{% endmacro %}


{# Creates the tables, columns and rows that are missing. Safe when several processes start at once. #}
{% macro create_state() %}
    {% set tables = {} %}
    {% for node in state_nodes() %}
        {% do tables.update({node.name: state_table(node.name)}) %}
    {% endfor %}
    {% do begin_with(session_settings(curator_settings()) ~ lock_state()) %}
    {% set found = read_columns(tables) %}
    {% if found.staging_curator_format %}
        {% do check_state_format() %}
    {% endif %}

    {% set definitions, rows = [], [] %}
    {% if not found.values() | select | list and not query_rows(
        'select 1 as found from INFORMATION_SCHEMA.SCHEMATA where SCHEMA_NAME = ' ~ text_literal(target.schema)
        ~ ' and CATALOG_NAME = ' ~ text_literal(target.database)
    ) %}
        {% do definitions.append(create_schema_statement(target.schema)) %}
    {% endif %}
    {% for node in state_nodes() %}
        {% do definitions.extend(state_definitions(node, found[node.name])) %}
        {% if not node.config.get('unique_key') and identify_rows(state_table(node.name)) | trim %}
            {% do definitions.append(identify_rows(state_table(node.name))) %}
        {% endif %}
        {% for column in node.config.meta.get('indexed', []) if target.type != 'duckdb' %}
            {% do definitions.append(create_index_if_missing(state_table(node.name), node.name ~ '__' ~ column, [column])) %}
        {% endfor %}
        {% if node.config.meta.get('first_columns') %}
            {% do rows.append(insert_missing_rows(node)) %}
        {% endif %}
    {% endfor %}
    {% for statements in (definitions, rows) if statements %}
        {% do adapter.execute(statements | join('\n')) %}
    {% endfor %}
    {% do adapter.commit() %}
{% endmacro %}


{% macro check_state_format() %}
    {% set version = query_rows('select max(format_version) as version from ' ~ state_table('staging_curator_format'))[0][0] %}
    {% if version and version > state_format_version() %}
        {% do refuse(
            'The state tables in ' ~ target.schema ~ ' have format ' ~ version ~ ', which is newer than the format '
            ~ state_format_version() ~ ' that this release knows. Upgrade MES Curator, and the macros of a copied project.'
        ) %}
    {% endif %}
{% endmacro %}


{% macro state_definitions(node, existing) %}
    {% set table, key = state_table(node.name), node.config.get('unique_key') or [] %}
    {% set columns = {} %}
    {% for name, column in node.columns.items() if name not in existing %}
        {% set default = column.config.meta.get('default') %}
        {% do columns.update({quote_name(name): column_type(column.data_type)
            ~ ('' if default is none else ' default ' ~ (boolean_literal(default) if default is boolean else default))
            ~ (' not null' if name in key else '')}) %}
    {% endfor %}
    {% set statements = [] %}
    {% if existing %}
        {% for name, definition in columns.items() %}
            {% do statements.append(add_column(table, name, definition)) %}
        {% endfor %}
    {% else %}
        {% do statements.append(
            'create table ' ~ table ~ ' (' ~ columns.items() | map('join', ' ') | join(', ')
            ~ (', primary key (' ~ key | join(', ') ~ ')' if key else '') ~ ');'
        ) %}
    {% endif %}
    {{ return(statements) }}
{% endmacro %}


{% macro insert_missing_rows(node) %}
    {%- set table, columns = state_table(node.name), node.config.meta.first_columns | join(', ') %}
    insert into {{ table }} ({{ columns }})
    select {{ columns }}
    from ({{ render(node.raw_code) }}
    ) as first_rows
    where not exists (
        select 1 from {{ table }} as existing
        where {% for name in node.config.unique_key %}{{ ' and ' if not loop.first }}existing.{{ name }} = first_rows.{{ name }}{% endfor %}
    );
{% endmacro %}
