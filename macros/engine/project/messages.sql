{% macro refuse(message) %}
    {% do exceptions.raise_compiler_error(message) %}
{% endmacro %}


{% macro refuse_any(problems) %}
    {% if problems %}{% do refuse(problems | join('\n')) %}{% endif %}
{% endmacro %}


{% macro counted(count, one, several) %}
    {{ return(count ~ ' ' ~ (one if count == 1 else several)) }}
{% endmacro %}


{% macro how_to_name_a_purge(type) %}
    {% set ways = ['add their context to purge_context'] if type.deletes == 'log' else [] %}
    {% if event_column(type, type.columns) or stamp_column(type, type.columns) %}{% do ways.append('set purge_age_days') %}{% endif %}
    {{ return(
        'If they are one, ' ~ ways | join(', or ') ~ ', and restart the runners.' if ways
        else 'No var can name it, since they have no context and no time.'
    ) }}
{% endmacro %}
