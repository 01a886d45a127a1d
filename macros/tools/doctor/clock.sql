{# Whether MES's stamps are on the clock that the curator takes them to be on. #}
{% macro clock_findings(outcomes, types) %}
    {% set checked = [] %}
    {% for type in types %}
        {% do checked.extend(run_check(outcomes, type.name, 'Its stamps could not be checked.', stamp_findings, [type])) %}
    {% endfor %}
    {% set findings, newest = checked | selectattr('level', 'defined') | list, checked | selectattr('idle_hours', 'defined') | list %}
    {% set idle_hours = newest | map(attribute='idle_hours') | min if newest else none %}

    {% if types and not newest %}
        {% do findings.append(finding('warning', 'clock', "MES's clock could not be checked, since no row has a usable stamp.")) %}
    {% elif newest and idle_hours * 60 > 25 %}
        {% do findings.append(finding('warning', 'clock',
            'The newest edit in MES is %.1f hours old. The plant is idle, a replica lags, or MES stamps in a local time behind UTC: '
            | format(idle_hours) ~ 'for that, set the var mes_time_zone.'
        )) %}
    {% elif newest and not findings %}
        {% do findings.append(finding('ok', 'clock', "MES's stamps agree with " ~ newest | map(attribute='zone') | unique | join(' and ') ~ '.')) %}
    {% endif %}
    {{ return(findings) }}
{% endmacro %}


{# A type's findings and, if it has a stamp, {idle_hours, zone}: the age of its newest one, and its zone's name. #}
{% macro stamp_findings(type) %}
    {% set column, minute = type.source_columns[type.change_column | lower], modules.datetime.timedelta(minutes=1) %}
    {% set stamp, now_utc = column.sql, database_now() %}
    {% set now = now_utc + stamp_offset_minutes(type, [now_utc]) * minute %}
    {# No zone is nearer to another than half an hour, or further ahead of UTC than 14 hours. #}
    {% set soon, any_zone = timestamp_literal(now + 20 * minute), timestamp_literal(now + 15 * 60 * minute) %}
    {% set zone_fix = 'If MES stamps in local time, set the var mes_time_zone, as in Europe/Berlin, or meta.time_zone for this type alone. '
        ~ "Otherwise correct its server's clock." %}
    {% set sql %}
        select
            (
                select {{ plain_time('max(' ~ stamp ~ ')', column) }} from {{ type.source }}
                where {{ is_real_time(stamp) }} and {{ stamp }} <= {{ any_zone }}
            ) as newest,
            (select count(*) from {{ type.source }} where {{ stamp }} > {{ soon }} and {{ stamp }} <= {{ any_zone }}) as ahead,
            (select count(*) from {{ type.source }} where {{ stamp }} > {{ any_zone }}) as far_ahead
    {% endset %}
    {% set newest, ahead, far_ahead = query_rows(sql)[0] %}

    {% set findings = [] %}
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
    {% if newest %}
        {# A date stands for any time of its day. #}
        {% set idle_hours = ((now - newest).total_seconds() - stamp_step_seconds(type)) / 3600 %}
        {% do findings.append({'idle_hours': idle_hours, 'zone': 'UTC' if now == now_utc else type.settings.mes_time_zone}) %}
        {% set behind = hours_behind_creation(type, column, newest) %}
        {% if behind %}
            {% do findings.append(finding('problem', type.name,
                'Most new rows are stamped up to %.1f hours before their created_at_utc, so only the sweep finds them. ' | format(behind) ~ zone_fix
            )) %}
        {% endif %}
    {% endif %}
    {{ return(findings) }}
{% endmacro %}


{# A row cannot be edited before it is created, unless the two times are in different zones. #}
{% macro hours_behind_creation(type, column, newest) %}
    {% set created = type.source_columns.get('created_at_utc') %}
    {% if not created or not is_time_type(created.type) or 'date' in (created.type, column.type) %}
        {{ return(none) }}
    {% endif %}
    {% set day = modules.datetime.timedelta(days=1) %}
    {% set created_in_zone = add_minutes(plain_time(real_time(created.sql), created), stamp_offset_minutes(type, [newest - 2 * day, newest + day])) %}
    {% set sql %}
        select count(behind) as row_count, count(case when behind between 0.4 and 13 then 1 end) as early, max(case when behind <= 13 then behind end) as most
        from (
            select {{ seconds_between(plain_time(real_time(column.sql), column), created_in_zone) }} / 3600.0 as behind
            from {{ type.source }}
            where {{ column.sql }} between {{ timestamp_literal(newest - day) }} and {{ timestamp_literal(newest + day) }}
        ) as recent
    {% endset %}
    {% set count, early, most = query_rows(sql)[0] %}
    {{ return(most if early * 2 > count else none) }}
{% endmacro %}
