{# Whether MES's stamps are on the clock that the curator takes them to be on. #}
{% macro clock_findings(types) %}
    {% if not types %}{{ return([]) }}{% endif %}
    {% set chosen, minute = types[0].settings, modules.datetime.timedelta(minutes=1) %}
    {% set now = types[-1].window.now + least_offset_minutes([types[-1].window.now], chosen) * minute %}
    {# No zone is nearer to another than half an hour, or further ahead of UTC than 14 hours. #}
    {% set soon, any_zone = timestamp_literal(now + 20 * minute), timestamp_literal(now + 15 * 60 * minute) %}
    {% set zone_fix = "If MES stamps in local time, set the var mes_time_zone, as in Europe/Berlin. Otherwise correct its server's clock." %}

    {% set findings, stamps = [], [] %}
    {% for type in types %}
        {% set stamp = type.source_columns[type.change_column | lower].sql %}
        {% set sql %}
            select
                (select cast(max({{ stamp }}) as {{ column_type('timestamp') }}) from {{ type.source }} where {{ stamp }} <= {{ any_zone }}) as newest,
                (select count(*) from {{ type.source }} where {{ stamp }} > {{ soon }} and {{ stamp }} <= {{ any_zone }}) as ahead,
                (select count(*) from {{ type.source }} where {{ stamp }} > {{ any_zone }}) as far_ahead
        {% endset %}
        {% set newest, ahead, far_ahead = query_rows(sql)[0] %}
        {% if newest %}{% do stamps.append(newest) %}{% endif %}
        {% if ahead %}
            {% do findings.append(finding('problem', type.name,
                counted(ahead, 'row is', 'rows are') ~ ' stamped in the future, by up to %.1f hours. ' | format((newest - now) / minute / 60) ~ zone_fix
            )) %}
        {% endif %}
        {% if far_ahead %}
            {% do findings.append(finding('warning', type.name,
                counted(far_ahead, 'row is', 'rows are') ~ ' stamped far in the future. Such rows are curated, but each cycle reads them again until MES corrects them.'
            )) %}
        {% endif %}
        {% if newest and 'created_at_utc' in type.source_columns %}
            {% set behind = hours_behind_creation(type, stamp, newest) %}
            {% if behind %}
                {% do findings.append(finding('problem', type.name,
                    'Most new rows are stamped up to %.1f hours before their created_at_utc, so only the sweep finds them. ' | format(behind) ~ zone_fix
                )) %}
            {% endif %}
        {% endif %}
    {% endfor %}

    {% if stamps and now - stamps | max > 25 * minute %}
        {% do findings.append(finding('warning', 'clock',
            'The newest edit in MES is %.1f hours old. The plant is idle, a replica lags, or MES stamps in a local time behind UTC: '
            | format((now - stamps | max) / minute / 60) ~ 'for that, set the var mes_time_zone.'
        )) %}
    {% endif %}
    {{ return(findings or [finding('ok', 'clock', "MES's stamps agree with " ~ (chosen.mes_time_zone or 'UTC') ~ '.')]) }}
{% endmacro %}


{# A row cannot be edited before it is created, unless the two times are in different zones. #}
{% macro hours_behind_creation(type, stamp, newest) %}
    {% set day = modules.datetime.timedelta(days=1) %}
    {% set offset = least_offset_minutes([newest - 2 * day, newest + day], type.settings) %}
    {% set sql %}
        select count(*) as row_count, count(case when behind between 0.4 and 13 then 1 end) as early, max(case when behind <= 13 then behind end) as most
        from (
            select {{ seconds_between(stamp, add_minutes(type.source_columns.created_at_utc.sql, offset)) }} / 3600.0 as behind
            from {{ type.source }}
            where {{ stamp }} between {{ timestamp_literal(newest - day) }} and {{ timestamp_literal(newest + day) }}
        ) as recent
    {% endset %}
    {% set count, early, most = query_rows(sql)[0] %}
    {{ return(most if early * 2 > count else none) }}
{% endmacro %}
