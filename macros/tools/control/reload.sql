{# `curator reload`. Sets the mark back to `since`, or clears it. It never moves the mark forward, which would skip rows. #}
{% macro reload_type(type_name, since=none) %}
    {% set type, status = locked_type(type_name) %}
    {% set is_gone = status.through is not none and not type.columns %}
    {% set mark = [status.polled, stored_time(since)] | min if since and status.polled else none %}
    {% if not (is_gone and mark) %}
        {% do adapter.execute(update_status(type.name, [
            'last_mes_polled_at_utc = ' ~ (timestamp_literal(mark) if mark else 'null'),
            status.load and 'load_progress = ' ~ text_literal(tojson(load_to_begin_again(status))),
        ])) %}
    {% endif %}
    {% do adapter.commit() %}
    {% do answer_runner({'reads_from': mark.isoformat() if mark else none, 'is_gone': is_gone}) %}
{% endmacro %}


{# is_loading() takes any mark as set back from this one. The load stays on record meanwhile, so that the marts wait. #}
{% macro load_to_begin_again(status) %}
    {{ return(dict(status.load, polled=modules.datetime.datetime.max.isoformat())) }}
{% endmacro %}
