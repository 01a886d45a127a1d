{# Whether each entry of a loss var matches a reason: of the copy, or of MES before the first load. #}
{% macro loss_findings(types) %}
    {% set findings, checked = [], loss_vars() %}
    {% for type in types if type.name in checked %}
        {% for warning in unmatched_reasons(type.name, type.table if type.columns else type.source) %}
            {% do findings.append(finding('warning', 'losses', warning)) %}
        {% endfor %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}
