{# How fct_oee_loss tells one loss from another. docs/reference/losses.md explains the rules and the vars. #}

{# Of a row of util_reas: 1 for a small stop, 2 for a failure, 3 for a set-up. Null where the stop's length decides. #}
{% macro stop_class() -%}
    case
        when {{ is_listed_reason(curator_settings().small_stop_reasons) }} then 1
        when failure = 1 then 2
        when setuptime = 1 then 3
    end
{%- endmacro %}


{# Of a row of item_reas: 1 for a start-up reject, else null. #}
{% macro reject_class() -%}
    case when {{ is_listed_reason(curator_settings().startup_reject_reasons) }} then 1 end
{%- endmacro %}


{% macro small_stop_seconds() -%}
    {{ curator_settings().small_stop_seconds }}
{%- endmacro %}


{# An entry that is a whole number is a reason's code. Any other is a pattern for its name. #}
{% macro is_listed_reason(entries) %}
    {% set tests = [] %}
    {% for entry in entries %}
        {% set is_code = modules.re.fullmatch('-?[0-9]{1,18}', entry) %}
        {% do tests.append('reas_cd = ' ~ entry | int if is_code else matches_pattern('ltrim(rtrim(reas_desc))', entry | replace('*', '%'))) %}
    {% endfor %}
    {{ return(tests | join(' or ') or '1 = 0') }}
{% endmacro %}
