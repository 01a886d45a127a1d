{% macro whole_number(name, default, most) %}
    {% set typed = var(name, default) | string | trim %}
    {% if not modules.re.fullmatch('[0-9]+', typed) or not 1 <= typed | int <= most %}
        {% do exceptions.raise_compiler_error(
            'The var ' ~ name ~ " is '" ~ typed ~ "', and has to be a whole number from 1 to " ~ most ~ '.'
        ) %}
    {% endif %}
    {{ return(typed | int) }}
{% endmacro %}


{# The var as a date in SQL, which is null when the var is not set. #}
{% macro optional_day(name) %}
    {% set typed = (var(name, none) or '') | string | trim %}
    {% if not typed %}
        {{ return('cast(null as date)') }}
    {% endif %}
    {% set parts = modules.re.fullmatch('(19[0-9]{2}|2[0-9]{3})-(0[1-9]|1[0-2])-([0-9]{2})', typed) %}
    {# Jinja cannot catch an error, so the day is counted from the first of the month, and compared. #}
    {% set first = parts and modules.datetime.date(parts[1] | int, parts[2] | int, 1) %}
    {% if not parts or (first + modules.datetime.timedelta(parts[3] | int - 1)) | string != typed %}
        {% do exceptions.raise_compiler_error(
            'The var ' ~ name ~ " is '" ~ typed ~ "', and has to be a day such as 2026-03-31."
        ) %}
    {% endif %}
    {{ return("date '" ~ typed ~ "'") }}
{% endmacro %}
