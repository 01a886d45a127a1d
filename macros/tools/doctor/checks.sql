{#
    One check that fails must neither pass nor stop the others, and Jinja cannot catch an error. So
    each check says when it starts and ends. After an error the runner calls doctor_findings() again,
    with `outcomes`: by name, the findings of each check that ended, and the error of each that did not.
#}

{# The findings of `check(*arguments)`. If it fails, a problem: `failure`, and the database's words. #}
{% macro run_check(outcomes, subject, failure, check, arguments) %}
    {% set name = subject ~ ': ' ~ failure %}
    {% if name not in outcomes %}
        {% do answer_runner({'started': name}) %}
        {% set findings = check(*arguments) %}
        {% do answer_runner({'ended': name, 'findings': findings}) %}
        {{ return(findings) }}
    {% elif 'error' in outcomes[name] %}
        {{ return([finding('problem', subject, failure ~ ' The error: ' ~ outcomes[name].error)]) }}
    {% endif %}
    {{ return(outcomes[name].findings) }}
{% endmacro %}


{# As run_check(), for a step that fills in its arguments, and so has to run each time unless it failed. #}
{% macro run_lookup(outcomes, subject, failure, lookup, arguments) %}
    {% set has_failed = 'error' in outcomes.get(subject ~ ': ' ~ failure, {}) %}
    {{ return(run_check(outcomes if has_failed else {}, subject, failure, lookup, arguments)) }}
{% endmacro %}


{# `level` is ok, warning or problem. Only a problem fails the command. #}
{% macro finding(level, subject, message) %}
    {{ return({'level': level, 'subject': subject, 'message': message}) }}
{% endmacro %}


{% macro problem_findings(subject, messages) %}
    {% set findings = [] %}
    {% for message in messages %}{% do findings.append(finding('problem', subject, message)) %}{% endfor %}
    {{ return(findings) }}
{% endmacro %}


{#
    A time, or null if it is one that no clock gave, such as infinity or the year 1. Arithmetic on those
    fails, in the database or in Python.
#}
{% macro real_time(value) %}
    {{ return('case when ' ~ is_real_time(value) ~ ' then ' ~ value ~ ' end') }}
{% endmacro %}


{% macro is_real_time(value) %}
    {% set time = modules.datetime.datetime %}
    {{ return(value ~ ' between ' ~ timestamp_literal(time(1900, 1, 2)) ~ ' and ' ~ timestamp_literal(time(2200, 1, 1))) }}
{% endmacro %}


{# A value of `column`'s type as a plain timestamp: in UTC, if the type has a zone. #}
{% macro plain_time(value, column) %}
    {% set in_utc = 'switchoffset(' ~ value ~ ', 0)' if column.type.startswith('datetimeoffset') else value %}
    {{ return('cast(' ~ in_utc ~ ' as ' ~ column_type('timestamp') ~ ')') }}
{% endmacro %}
