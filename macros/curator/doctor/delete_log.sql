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
    {% set now = type.status.now %}
    {% set departed = first_found(type, [
        logged_keys(type, timestamp_literal(modules.datetime.datetime.min), now),
        recorded_keys(type, "noted.departure = 'missing'"),
        suspect_keys(type, now, with_all_deleted=false),
    ]) %}
    {% set sql %}
        select
            (
                select cast(min(deleted_time_utc) as {{ column_type('timestamp') }}) from {{ type.log }}
                where {{ is_real_time('deleted_time_utc') }}
            ) as oldest,
            (select min(row_id) from {{ type.log }}) as first_id,
            (
                select count(*) from ({{ departed }}) as departed
                where delete_context = {{ text_literal(missing_context()) }} and coalesce(curator_recorded, 'missing') = 'missing'
                    and {{ is_purge(type, now) }} = 0 and not exists (select 1 from {{ type.source }} as mes where {{ mes_has_key(type, 'departed.') }})
            ) as unlogged
    {% endset %}
    {% set oldest, first_id, unlogged = query_rows(sql)[0] %}
    {% set way_out = '`curator verify` lists the rows. If they were deleted, and not purged or lost in a truncate or a restore, '
        ~ '`curator verify --repair --accept-deletes ' ~ type.name ~ ' --select ' ~ type.name ~ '` marks them.' %}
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
            ~ 'The log was trimmed before it was read, a trigger was missing, or the table was truncated or restored. ' ~ way_out ~ ' If the purge took them, set purge_age_days.'
        )]) }}
    {% endif %}
    {{ return([]) }}
{% endmacro %}


{# The commonest contexts, with the age that their rows had when they were deleted. A purge takes only old rows. #}
{% macro context_findings(type) %}
    {% set findings = [] %}
    {% set age = seconds_between(real_time('coalesce(curator_event_at, last_edit_at)'), real_time('deleted_at_utc')) %}
    {% set sql %}
        select delete_context, row_count, purged, held, accepted, youngest, oldest
        from (
            select grouped.*, row_number() over (order by row_count desc, delete_context) as place
            from (
                select
                    delete_context,
                    count(*) as row_count,
                    sum({{ is_purge(type, type.status.now) }}) as purged,
                    sum(case when curator_recorded = 'held' then 1 else 0 end) as held,
                    sum(is_accepted) as accepted,
                    min({{ age }}) / 86400.0 as youngest,
                    max({{ age }}) / 86400.0 as oldest
                from (
                    select logged.*, case when noted.decided_by = 'operator' then 1 else 0 end as is_accepted
                    from ({{ logged_keys(type, timestamp_literal(modules.datetime.datetime.min), type.status.now) }}) as logged
                    {{ join_record(type, 'logged') }}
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
        {% if type.purge_by_age and not purged and not held and accepted < count and (youngest or 0) >= age_limits().old %}
            {% do findings.append(finding('warning', type.name,
                message ~ ' Every one was old. If this is the purge, set purge_context or purge_age_days, then run `curator verify --repair`.'
            )) %}
        {% else %}
            {% do findings.append(finding('ok', type.name, message)) %}
        {% endif %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}
