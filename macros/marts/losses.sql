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


{# {type: the var that lists reasons of it}, of the vars that the site has set. A default need not match. #}
{% macro loss_vars() %}
    {% set found = {} %}
    {% for type_name, name in {'util_reas': 'small_stop_reasons', 'item_reas': 'startup_reject_reasons'}.items() %}
        {% if var(name, none) is not none and curator_settings()[name] %}{% do found.update({type_name: name}) %}{% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# A warning for each entry of that type's var that matches no row of `table`. #}
{% macro unmatched_reasons(type_name, table) %}
    {% set name, warnings = loss_vars()[type_name], [] %}
    {% set entries = curator_settings()[name] %}
    {% set sql %}
        select
            {%- for entry in entries %}
            count(case when {{ is_listed_reason([entry]) }} then 1 end) as matches_{{ loop.index }}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ table }}
    {% endset %}
    {% for entry, count in zip(entries, query_rows(sql)[0]) if not count %}
        {% do warnings.append(
            'The var ' ~ name ~ " lists '" ~ entry ~ "', which matches no reason in " ~ type_name ~ '. Give a reas_cd, or a pattern for a whole reas_desc.'
        ) %}
    {% endfor %}
    {{ return(warnings) }}
{% endmacro %}


{# A change of either var rebuilds the mart. #}
{% macro fct_oee_loss__warnings(mart) %}
    {% set warnings, checked = [], loss_vars() %}
    {% for input in mart.inputs if input.name in checked and input.columns %}
        {% do warnings.extend(unmatched_reasons(input.name, input.table)) %}
    {% endfor %}
    {{ return(warnings) }}
{% endmacro %}
