{# Whether deletes reach the log, stay in it until they are read, and are told from the purge. #}
{% macro log_findings(outcomes, types) %}
    {% set findings = [] %}
    {% for type in types if type.log %}
        {% do findings.extend(run_check(outcomes, type.name, 'Its delete trigger could not be checked.', trigger_findings, [type])) %}
        {% if type.columns and type.status.polled %}
            {% do findings.extend(run_check(outcomes, type.name, 'The delete log could not be checked for gaps.', gap_findings, [type])) %}
        {% endif %}
        {% if type.columns %}
            {% do findings.extend(run_check(outcomes, type.name, 'The contexts of its deletes could not be read.', context_findings, [type])) %}
        {% endif %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}


{% macro gap_findings(type) %}
    {% set departed = logged_or_compared_keys(type, logged_keys(type, timestamp_literal(modules.datetime.datetime.min)), type.status.now) %}
    {% set sql %}
        select
            (
                select cast(min(deleted_time_utc) as {{ column_type('timestamp') }}) from {{ type.log }}
                where {{ is_real_time('deleted_time_utc') }}
            ) as oldest,
            (select min(row_id) from {{ type.log }}) as first_id,
            (
                select count(*) from {{ judged(type, departed) }} as departed
                where evidence = 'sweep' and curator_verdict <> 'purged' and curator_is_in_mes = 0
            ) as unlogged
    {% endset %}
    {% set oldest, first_id, unlogged = query_rows(sql)[0] %}
    {% set way_out = '`curator verify --repair --select ' ~ type.name ~ '` holds such rows. ' ~ how_to_decide(type) %}
    {# A log that was rightly trimmed to nothing also starts after the mark, until the next cycle. #}
    {% set is_behind = (type.status.now - type.status.polled).total_seconds() > 600 %}
    {% if oldest and oldest > type.status.polled and first_id > 1 and (is_behind or unlogged) %}
        {{ return([finding('problem', type.name,
            'The delete log has been trimmed past the mark: it starts at ' ~ oldest.isoformat(' ', 'seconds') ~ ', and the type was last polled at '
            ~ type.status.polled.isoformat(' ', 'seconds') ~ '. Keep the log for longer. ' ~ way_out
            ~ ('' if unlogged else ' If it was never trimmed, its first delete was rolled back, and the next cycle ends this problem.')
        )]) }}
    {% elif unlogged %}
        {{ return([finding('problem', type.name,
            counted(unlogged, 'live row has', 'live rows have') ~ ' left MES with no entry in the delete log. '
            ~ 'The log was trimmed before it was read, a trigger was missing, or the table was truncated or restored. ' ~ way_out
        )]) }}
    {% endif %}
    {{ return([]) }}
{% endmacro %}


{# The commonest contexts, with the age that their rows had when they were deleted. A purge takes only old rows. #}
{% macro context_findings(type) %}
    {% set findings = [] %}
    {% set age, since = seconds_between('happened_at_utc', real_time('departed_at_utc')), timestamp_literal(modules.datetime.datetime.min) %}
    {% set unrecorded = 'select * from (' ~ logged_keys(type, since) ~ ') as logged where curator_is_in_mes = 0' %}
    {% set sql %}
        select delete_context, row_count, purged, held, accepted, youngest, oldest
        from (
            select grouped.*, row_number() over (order by row_count desc, delete_context) as place
            from (
                select
                    delete_context,
                    count(*) as row_count,
                    sum(case when departure = 'purged' then 1 else 0 end) as purged,
                    sum(case when departure = 'held' then 1 else 0 end) as held,
                    sum(case when decided_by in ('operator', 'precedent') then 1 else 0 end) as accepted,
                    min({{ age }}) / 86400.0 as youngest,
                    max({{ age }}) / 86400.0 as oldest
                from (
                    select delete_context, departure, decided_by, happened_at_utc, departed_at_utc
                    from {{ departure_records(type) }} as noted
                    where coalesce(delete_context, '') <> {{ text_literal(missing_context()) }} and {{ is_standing('noted') }}
                    union all
                    select delete_context, curator_verdict, curator_rule, happened_at_utc, departed_at_utc from {{ judged(type, unrecorded) }} as judged
                ) as departed
                group by delete_context
            ) as grouped
        ) as ranked
        where place <= 10
        order by place
    {% endset %}
    {% for context, count, purged, held, accepted, youngest, oldest in query_rows(sql) %}
        {% set message = 'Context ' ~ ('null' if context is none else "'" ~ context ~ "'") ~ ': ' ~ counted(count, 'row', 'rows') ~ ', '
            ~ ('of unknown age' if youngest is none else '%.0f to %.0f days old' | format([youngest, 0] | max, [oldest, 0] | max)) ~ ', '
            ~ ('taken for a purge.' if purged == count else 'of which ' ~ held ~ ' are held.' if held
                else 'taken for deletes.' if not purged else 'taken for deletes, but for ' ~ purged ~ ' old ones.') %}
        {% if type.purge_by_age and not purged and not held and accepted < count and (youngest or 0) >= 30 %}
            {% do findings.append(finding('warning', type.name,
                message ~ ' Every one was old. If this is the purge, set purge_context or purge_age_days.'
            )) %}
        {% elif type.purge_by_age and purged > accepted and youngest is not none and youngest < purge_ages().least %}
            {% do findings.append(finding('warning', type.name, message ~ ' A purge takes only old rows, so see that purge_context matches nothing else.')) %}
        {% else %}
            {% do findings.append(finding('ok', type.name, message)) %}
        {% endif %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}
