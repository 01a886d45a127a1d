{% macro refuse(message) %}
    {% do exceptions.raise_compiler_error(message) %}
{% endmacro %}


{% macro refuse_any(problems) %}
    {% if problems %}{% do refuse(problems | join('\n')) %}{% endif %}
{% endmacro %}


{% macro counted(count, one, several) %}
    {{ return(count ~ ' ' ~ (one if count == 1 else several)) }}
{% endmacro %}
