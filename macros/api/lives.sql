{# live(), with each earlier row whose key MES has used again, and the time for which each had the key. #}
{% macro lives(name) %}
    {% if curator_settings is undefined %}{{ return(mes_curator.with_curator_macros('lives', name)) }}{% endif %}
    {% set relation = ref(name) %}
    {% set history = input_history(name) if execute else none %}
    {{ return(timed_rows(name, relation, every_life(history) if history and history.has_lives else none) if execute else relation) }}
{% endmacro %}


{# Each version of each row, and the time for which it held. #}
{% macro over_time(name) %}
    {% if curator_settings is undefined %}{{ return(mes_curator.with_curator_macros('over_time', name)) }}{% endif %}
    {% set relation = ref(name) %}
    {% if execute and curator_settings().versions_days and not input_rules(name).keeps %}
        {% do refuse('over_time() reads the versions of ' ~ name ~ ", and versions_days would trim them. Have the macro " ~ name
            ~ "__as_input() give 'keeps': every_version_kept.") %}
    {% endif %}
    {% set history = input_history(name) if execute else none %}
    {{ return(timed_rows(name, relation, every_version(history) if history and history.versioned else none) if execute else relation) }}
{% endmacro %}


{# Whether a row of lives() or over_time() was valid at `time`. #}
{% macro is_valid_at(alias, time) -%}
    ({{ alias }}.valid_from_utc is null or {{ alias }}.valid_from_utc <= {{ time }})
    and ({{ alias }}.valid_until_utc is null or {{ time }} < {{ alias }}.valid_until_utc)
{%- endmacro %}
