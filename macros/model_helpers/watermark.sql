{#
    The time from which this build reads MES, on the change column's clock: the type's mark minus
    the lookback. It is a literal because a planner cannot size a subquery, and would scan the table.
#}
{% macro watermark() %}
    {{ return(timestamp_literal(this_type().window.since_local) if execute else 'null') }}
{% endmacro %}


{# Reads the type's marks and the database's clock. `before` is SQL for the same round trip. #}
{% macro read_window(type, before='') %}
    {% set sql %}
        {{ before }}
        select clock.now_utc, status.last_mes_polled_at_utc, status.curated_through_utc, status.last_swept_at_utc
        from (select {{ utc_now() }} as now_utc) as clock
        left join {{ state_table('staging_write_status') }} as status
            on status.staging_type_id = {{ text_literal(type.name) }}
    {% endset %}
    {{ return(window_of(type, query_rows(sql)[0])) }}
{% endmacro %}


{#
    The mark is the earlier of last_mes_polled_at_utc, which the runner and operators also set, and
    curated_through_utc, which only a build raises. With either missing, all of MES is read.
#}
{% macro window_of(type, row) %}
    {% set now, polled, through, swept = row or (modules.datetime.datetime.utcnow(), none, none, none) %}
    {% set minutes = modules.datetime.timedelta(minutes=1) %}
    {% set chosen = type.settings %}
    {% set beginning = modules.datetime.datetime.min %}
    {% set window = {
        'now': now, 'polled': polled, 'through': through, 'is_full': true, 'is_sweep': true,
        'since': beginning, 'since_local': beginning, 'usual': beginning, 'usual_local': beginning,
    } %}
    {% if polled and through and polled.year > 1900 %}
        {# A mark ahead of the clock would hide rows, so it counts as now. #}
        {% set mark = [polled, through, now] | min %}
        {% set usual = mark - chosen.lookback_minutes * minutes %}
        {% do window.update({'usual': usual, 'usual_local': earliest_mes_time(usual, chosen)}) %}
        {% if not runner_request().get('verify') %}
            {% set is_sweep = not swept or swept > now or now - swept >= chosen.sweep_minutes * minutes %}
            {% set since = [usual, mark - chosen.sweep_lookback_hours * 60 * minutes] | min if is_sweep else usual %}
            {% do window.update({
                'is_full': false, 'is_sweep': is_sweep, 'since': since, 'since_local': earliest_mes_time(since, chosen),
            }) %}
        {% endif %}
    {% endif %}
    {{ return(window) }}
{% endmacro %}
