{#
    Whether the curator is a safe guest on the SQL Server that it shares with MES. `types` is none when
    MES could not be opened. A site that has weighed a risk names its subject in the var accept_risks.
#}
{% macro server_findings(outcomes, settings, types) %}
    {% set findings = [] %}
    {% for each in (adapter.dispatch('server_checks', 'mes_curator')(settings, types) if target.type == 'sqlserver' else []) %}
        {% for found in run_check(outcomes, *each) %}
            {% set is_accepted = found.level == 'problem' and found.subject in settings.accept_risks %}
            {% do findings.append(finding('warning', found.subject, found.message ~ ' The var accept_risks accepts this.') if is_accepted else found) %}
        {% endfor %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}


{# The subjects that accept_risks may name. #}
{% macro acceptable_risks() %}
    {{ return(['isolation', 'recovery', 'log', 'tempdb', 'escalation', 'replica', 'version']) }}
{% endmacro %}
