{# `curator doctor`: a list of findings. Every statement here only reads. #}
{% macro doctor_findings() %}
    {% set chosen = settings() %}
    {% set state = read_columns(
        {'config': state_table('staging_type_config'), 'status': state_table('staging_write_status'), 'format': state_table('staging_curator_format')},
        before=session_settings(chosen)
    ) %}
    {% if state.format %}{% do check_state_format() %}{% endif %}
    {% set types = surveyed_types(chosen, state) %}
    {% set usable = types | rejectattr('problems') | list %}
    {% do answer(database_findings(chosen) + source_findings(types) + log_findings(usable) + clock_findings(usable)) %}
{% endmacro %}


{# `level` is ok, warning or problem. Only a problem fails the command. #}
{% macro finding(level, subject, message) %}
    {{ return({'level': level, 'subject': subject, 'message': message}) }}
{% endmacro %}


{# The enabled types, each with its columns, its window, what the catalog says, and why it cannot be built. #}
{% macro surveyed_types(chosen, state) %}
    {% set enabled = {} %}
    {% for row in type_defaults() %}{% do enabled.update({row.staging_type_id: row.is_enabled}) %}{% endfor %}
    {% if state.config %}
        {% for name, is_enabled in query_rows(
            'select staging_type_id, cast(is_enabled as int) as is_enabled from ' ~ state_table('staging_type_config') ~ ' where is_enabled is not null'
        ) %}
            {% do enabled.update({name: is_enabled == 1}) %}
        {% endfor %}
    {% endif %}

    {% set types = [] %}
    {% for node in type_nodes() if enabled[node.name] %}
        {% set type = describe_type(node, chosen) %}
        {% set found = read_columns({'source': type.source, 'table': type.table, 'log': type.log}) %}
        {% do type.update({'source_columns': found.source, 'columns': found.table, 'log_columns': found.log}) %}
        {% do type.update({
            'window': read_window(type) if state.status else window_of(type, (query_rows('select ' ~ utc_now() ~ ' as now_utc')[0][0], none, none, none)),
            'problems': source_problems(type, found.log),
        }) %}
        {% if not type.problems %}
            {% do type.update({'facts': table_facts(type.source, type.source_columns[type.change_column | lower].name)}) %}
            {% do type.update({'log_facts': table_facts(type.log, 'deleted_time_utc') if type.log else none}) %}
            {% do type.problems.extend(table_problems(type)) %}
        {% endif %}
        {% do types.append(type) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}


{% macro table_problems(type) %}
    {% set problems = [] %}
    {% for relation, facts in ((type.source, type.facts), (type.log, type.log_facts)) if facts and not facts.can_read %}
        {% do problems.append(
            'This login may not read ' ~ relation ~ '. Have a DBA run the grants of `curator setup-sql`.'
            ~ (' If that script made a log of its own, set the var delete_log_schema as its heading says.' if relation == type.log else '')
        ) %}
    {% endfor %}
    {# A model may compute its key, and then the curated table has it. #}
    {% for name in type.key if name | lower not in type.source_columns and name | lower not in type.columns %}
        {% do problems.append('The MES table ' ~ type.source ~ ' has no key column ' ~ name ~ '. Correct unique_key in ' ~ type.name ~ '.yml.') %}
    {% endfor %}
    {% if type.window.polled and not type.columns %}
        {% do problems.append(lost_table_message(type)) %}
    {% endif %}
    {{ return(problems) }}
{% endmacro %}


{% macro source_findings(types) %}
    {% set findings, unindexed = [], [] %}
    {% if types and not types | selectattr('source_columns') | list %}
        {{ return([finding('problem', 'MES',
            'No MES table is in ' ~ types[0].source.include(identifier=false) ~ ', or this login may read none. '
            ~ 'Set the vars mes_database and mes_schema, and have a DBA run the grants of `curator setup-sql`.'
        )]) }}
    {% endif %}
    {% for type in types %}
        {% for problem in type.problems %}{% do findings.append(finding('problem', type.name, problem)) %}{% endfor %}
        {% if not type.problems %}
            {% for relation, facts in ((type.source, type.facts), (type.log, type.log_facts)) if facts and not facts.is_indexed %}
                {% do unindexed.append(relation.identifier) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {% set usable = types | rejectattr('problems') | list %}
    {% do findings.append(finding('ok' if usable | length == types | length else 'warning', 'MES',
        usable | length ~ ' of ' ~ types | length ~ ' enabled types have their table, key and change column.'
    )) %}
    {% if unindexed %}
        {% do findings.append(finding('warning', 'indexes',
            'No index starts with the change column of ' ~ unindexed | unique | join(', ')
            ~ ', so each cycle reads those tables whole. `curator setup-sql` prints the indexes.'
        )) %}
    {% endif %}
    {{ return(findings) }}
{% endmacro %}
