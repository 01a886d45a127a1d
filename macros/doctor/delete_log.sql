{# Whether deletes reach the log, stay in it until they are read, and are told from the purge. #}
{% macro log_findings(types) %}
    {% set findings = [] %}
    {% set logged = types | selectattr('log') | list %}
    {% for type in logged %}
        {% if type.facts.has_delete_trigger is false %}
            {% do findings.append(finding('problem', type.name,
                'The MES table ' ~ type.source ~ ' has no enabled delete trigger, so its deletes are not logged. '
                ~ 'Create it with `curator setup-sql` and run `curator verify --repair`, or use delete_source: compare.'
            )) %}
        {% endif %}
        {% if type.columns and type.window.polled %}
            {% do findings.extend(gap_findings(type)) %}
        {% endif %}
    {% endfor %}
    {{ return(findings + context_findings(logged | selectattr('columns') | list)) }}
{% endmacro %}


{% macro gap_findings(type) %}
    {% set whole = dict(type, window=dict(type.window, since=modules.datetime.datetime.min)) %}
    {% set sql %}
        select
            (select min(deleted_time_utc) from {{ type.log }}) as oldest,
            (select min(row_id) from {{ type.log }}) as first_id,
            (
                select count(*) from ({{ unlogged_keys(whole, false) }}) as gone
                where delete_context = {{ text_literal(missing_context()) }}
            ) as unlogged
    {% endset %}
    {% set oldest, first_id, unlogged = query_rows(sql)[0] %}
    {% set way_out = '`curator verify` lists what is wrong, and `curator verify --repair --accept-deletes '
        ~ type.name ~ ' --select ' ~ type.name ~ '` mends it.' %}
    {# A log that was rightly trimmed to nothing also starts after the mark, until the next cycle. #}
    {% set is_behind = (type.window.now - type.window.polled).total_seconds() > 600 %}
    {% if oldest and oldest > type.window.polled and first_id > 1 and (is_behind or unlogged) %}
        {{ return([finding('problem', type.name,
            'The delete log has been trimmed past the mark: it starts at ' ~ oldest.isoformat(' ', 'seconds') ~ ', and the type was last polled at '
            ~ type.window.polled.isoformat(' ', 'seconds') ~ '. Keep the log for longer. ' ~ way_out
        )]) }}
    {% elif unlogged %}
        {{ return([finding('problem', type.name,
            counted(unlogged, 'live row has', 'live rows have') ~ ' left MES with no entry in the delete log. '
            ~ 'The log was trimmed before it was read, a trigger was missing, or MES was restored. ' ~ way_out ~ ' If the purge took them, set purge_age_days.'
        )]) }}
    {% endif %}
    {{ return([]) }}
{% endmacro %}


{# The commonest contexts, with the age that their rows had when they were deleted. A purge takes only old rows. #}
{% macro context_findings(types) %}
    {% set findings = [] %}
    {% for type in types %}
        {% set sql %}
            select delete_context, row_count, purged, youngest, oldest
            from (
                select grouped.*, row_number() over (order by row_count desc, delete_context) as place
                from (
                    select
                        delete_context,
                        count(*) as row_count,
                        sum({{ is_purge(type) }}) as purged,
                        min({{ seconds_between('last_edit_at', 'deleted_at_utc') }}) / 86400.0 as youngest,
                        max({{ seconds_between('last_edit_at', 'deleted_at_utc') }}) / 86400.0 as oldest
                    from ({{ logged_keys(type, timestamp_literal(modules.datetime.datetime.min)) }}) as gone
                    group by delete_context
                ) as grouped
            ) as ranked
            where place <= 10
            order by place
        {% endset %}
        {% for context, count, purged, youngest, oldest in query_rows(sql) %}
            {% set message = 'Context ' ~ ('null' if context is none else "'" ~ context ~ "'") ~ ': ' ~ counted(count, 'row', 'rows') ~ ', '
                ~ '%.0f to %.0f days old' | format([youngest or 0, 0] | max, [oldest or 0, 0] | max) ~ ', taken for '
                ~ ('a purge.' if purged == count else 'deletes.' if not purged else 'deletes, but for ' ~ purged ~ ' old ones.') %}
            {% if type.purge_by_age and not purged and (youngest or 0) >= 30 %}
                {% do findings.append(finding('warning', type.name,
                    message ~ ' Every one was old. If this is the purge, set purge_context or purge_age_days, then run `curator verify --repair`.'
                )) %}
            {% else %}
                {% do findings.append(finding('ok', type.name, message)) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}
