{# Whether each type's history can be written, and whether any of it waits for an operator. #}
{% macro history_findings(types) %}
    {% set tables, findings = {}, [] %}
    {% for type in types %}{% do tables.update({type.name: type.versions}) %}{% endfor %}
    {% set found = read_columns(tables) %}
    {% for type in types %}
        {% set problems = history_problems(dict(type, version_columns=found[type.name]), type.status) %}
        {% if type.status.advice %}{% do problems.append(type.status.advice) %}{% endif %}
        {% do findings.extend(problem_findings(type.name, problems)) %}
        {% if type.event_column and not event_column(type, type.columns or type.source_columns) %}
            {% do findings.append(finding('warning', type.name,
                'It has no date column ' ~ type.event_column ~ ", so a row's age goes by its last edit. Correct meta.event_column in " ~ type.name ~ '.yml.'
            )) %}
        {% endif %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}
