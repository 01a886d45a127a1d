{#
    Whether this login may do all that a build does. Each step is tried on a table of its own, and
    rolled back. The rights on tables that exist are read from the catalog, so that none is locked.
#}
{% macro rights_findings(outcomes) %}
    {% set nodes = curator_models() | rejectattr('config.materialized', 'eq', 'ephemeral') | list %}
    {% set advice = {
        'duckdb': 'The file has to be open for writing.',
        'postgres': "The database has to take writes. Have a DBA grant it CREATE on the database, or make it the schema's owner.",
        'sqlserver': 'The database has to take writes. Have a DBA add it to db_owner in the curated database.',
    }[target.type] %}
    {% set findings = [] %}
    {% for schema in ([target.schema] + nodes | map(attribute='schema') | sort) | unique(case_sensitive=true) %}
        {% do findings.extend(run_check(
            outcomes, 'rights', 'This login cannot create tables in ' ~ schema ~ ', and write to them. ' ~ advice, try_schema, [schema]
        )) %}
    {% endfor %}
    {% for failure, statements in adapter.dispatch('further_trials', 'mes_curator')(nodes).items() %}
        {% do findings.extend(run_check(outcomes, 'rights', failure, try_statements, [statements])) %}
    {% endfor %}
    {% do findings.extend(run_check(outcomes, 'rights', 'The rights on the curated tables could not be checked.', table_rights_findings, [nodes])) %}
    {{ return(findings or [finding('ok', 'rights', 'This login can create the curated tables, and has every other right that a build needs.')]) }}
{% endmacro %}


{# Returns no finding: a statement that is refused fails the check. #}
{% macro try_statements(statements) %}
    {% do adapter.execute(rolled_back(statements)) %}
    {{ return([]) }}
{% endmacro %}

{% macro try_schema(schema) %}
    {% set name = 'curator_doctor_' ~ invocation_id[:8] %}
    {% set table = api.Relation.create(target.database, schema, name, type='table') %}
    {% set view = quote_name(schema) ~ '.' ~ quote_name(name ~ '_view') %}
    {{ return(try_statements(([] if has_schema(schema) else [create_schema_statement(schema)]) + [
        'create table ' ~ table ~ ' (id int not null);',
        add_column(table, 'added', 'int null'),
        'create unique index ' ~ name ~ '_key on ' ~ table ~ ' (id);',
        'insert into ' ~ table ~ ' (id) values (1);',
        'update ' ~ table ~ ' set added = id;',
        'delete from ' ~ table ~ ' where added = 1;',
    ] + ([
        'create view ' ~ view ~ ' as select id from ' ~ table ~ ';', 'select id into #curator_doctor from ' ~ view ~ ';', 'drop view ' ~ view ~ ';',
    ] if target.type == 'sqlserver' else []))) }}
{% endmacro %}


{% macro table_rights_findings(nodes) %}
    {% set wanted = [] %}
    {% for node in nodes | sort(attribute='name') if not is_view(node) %}
        {# No curated row is ever removed. #}
        {% for right in ['ALTER', 'SELECT', 'INSERT', 'UPDATE'] + ([] if node.config.incremental_strategy == 'curate' else ['DELETE']) %}
            {% do wanted.append((node.schema, node.alias, right)) %}
        {% endfor %}
        {% for kind, table in history_tables(node_relation(node)).items() if node.config.incremental_strategy == 'curate' %}
            {% for right in ('ALTER', 'SELECT', 'INSERT', 'DELETE' if kind == 'versions' else 'UPDATE') %}
                {% do wanted.append((node.schema, table.identifier, right)) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% set tables, findings = {}, [] %}
    {% for schema, name, right in adapter.dispatch('missing_table_rights', 'mes_curator')(wanted) %}
        {% do tables.setdefault(schema ~ '.' ~ name, []).append(right) %}
    {% endfor %}
    {% set by_rights = {} %}
    {% for table, rights in tables | dictsort %}{% do by_rights.setdefault(rights | sort | join(', '), []).append(table) %}{% endfor %}
    {% for rights, names in by_rights.items() %}
        {% do findings.append(finding('problem', 'rights',
            'This login may not ' ~ rights ~ ' ' ~ names | join(', ') ~ '. Have a DBA '
            ~ ('make it their owner, with all privileges.' if target.type == 'postgres' else 'add it to db_owner in the curated database.')
        )) %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}
