{#
    Which keys of a mart are stale. `changes` is a subquery: a type's rows that were written since
    the mart last read it, deleted ones too, or the shifts in which another mart has changed.

    By default the stale keys are those of `changes`. Where a change reaches further, the mart has a
    macro <mart>__stale_after_<input>, whose query gives them.
#}
{% macro stale_searches(mart) %}
    {% set searches = [] %}
    {% for input in mart.inputs if input.has_changes %}
        {% set changes = changed_rows(input) if input.kind == 'type' else changed_shifts(mart, input) %}
        {% set search = context.get(model.name ~ '__stale_after_' ~ input.name) %}
        {% do searches.append(search(changes) if search else 'select ' ~ mart.key | join(', ') ~ ' from ' ~ changes ~ ' as changes') %}
    {% endfor %}
    {% if mart.meta.get('follows_clock') %}
        {% do searches.append(open_shifts(timestamp_literal([mart.built_at, mart.now] | min))) %}
    {% endif %}
    {{ return(searches) }}
{% endmacro %}


{% macro changed_rows(input) -%}
    (select * from {{ input.table }} where curated_at_utc > {{ timestamp_literal(input.since) }})
{%- endmacro %}


{# The cast back matters on SQL Server, where a datetime does not equal the datetime2 made from it. #}
{% macro changed_shifts(mart, input) -%}
    (
        select ent_id, cast(shift_start_utc as {{ input.columns.shift_start_utc.type }}) as shift_start_utc
        from {{ state_table('staging_mart_backlog') }}
        where mart_id = {{ mart.id }} and input_id = {{ text_literal(input.name) }}
    )
{%- endmacro %}


{% macro open_shifts(time) -%}
    select ent_id, shift_start_utc from {{ ref('dim_shift') }}
    where shift_end_utc > {{ time }} or shift_end_utc is null
{%- endmacro %}


{# A shift also ends the one before it. #}
{% macro dim_shift__stale_after_shift_history(changes) %}
    select ent_id, shift_start_utc from {{ changes }} as changes
    union all
    select changes.ent_id, (
        select max(previous.shift_start_utc) from {{ this }} as previous
        where previous.ent_id = changes.ent_id and previous.shift_start_utc < changes.shift_start_utc
    ) as shift_start_utc
    from {{ changes }} as changes
{% endmacro %}


{% macro dim_shift__stale_after_shift(changes) %}
    select ent_id, shift_start_utc from {{ this }}
    where shift_id in (select shift_id from {{ changes }} as changes)
{% endmacro %}


{#
    The shifts that a changed event used to cover, and those that it covers now. No other second can
    have passed from one event to another, so this takes in the neighbour of a deleted event.
#}
{% macro fct_utilization__stale_after_util_history(changes) %}
    select held.ent_id, held.shift_start_utc
    from {{ changes }} as changes
    inner join {{ this }} as held on held.log_id = changes.log_id
    union all
    select shifts.ent_id, shifts.shift_start_utc
    from (
        select began.ent_id, began.from_utc, (
            select min(events.event_time_utc) from {{ live('util_history') }} as events
            where events.ent_id = began.ent_id and events.event_time_utc > began.last_event_utc
        ) as until_utc
        from (
            select ent_id, from_utc, max(event_time_utc) as last_event_utc
            from (
                select ent_id, event_time_utc, {{ shift_start_by('changes.ent_id', 'changes.event_time_utc') }} as from_utc
                from {{ changes }} as changes
            ) as placed
            group by ent_id, from_utc
        ) as began
    ) as spans
    inner join {{ ref('dim_shift') }} as shifts
        on shifts.ent_id = spans.ent_id
        and shifts.shift_start_utc >= spans.from_utc and shifts.shift_start_utc < {{ or_never('spans.until_utc') }}
{% endmacro %}


{# Only a change of the flags counts: a reason that is renamed can be in every shift. #}
{% macro fct_utilization__stale_after_util_reas(changes) %}
    select held.ent_id, held.shift_start_utc
    from {{ this }} as held
    left join {{ live('util_reas') }} as reasons on reasons.reas_cd = held.reas_cd
    where held.reas_cd in (select reas_cd from {{ changes }} as changes)
        and (
            held.is_runtime <> coalesce(reasons.runtime, 0)
            or held.is_downtime <> coalesce(reasons.downtime * (1 - reasons.runtime), 0)
        )
{% endmacro %}


{# A run also ends an earlier one that was left open. #}
{% macro fct_job_run__stale_after_job_history(changes) %}
    select ent_id, job_start_utc from {{ changes }} as changes
    union all
    select runs.ent_id, runs.job_start_utc
    from (select distinct ent_id from {{ changes }} as changes) as entities
    inner join {{ live('job_history') }} as runs on runs.ent_id = entities.ent_id and runs.job_end_utc is null
{% endmacro %}


{% macro fct_job_run__stale_after_job(changes) %}
    select held.ent_id, held.job_start_utc
    from {{ changes }} as changes
    inner join {{ this }} as held
        on held.wo_id = changes.wo_id and held.oper_id = changes.oper_id and held.seq_no = changes.seq_no
{% endmacro %}


{# The runs that were in a changed shift, and those that are in it now. #}
{% macro fct_job_run__stale_after_dim_shift(changes) %}
    select held.ent_id, held.job_start_utc
    from {{ changes }} as changes
    inner join {{ this }} as held on held.ent_id = changes.ent_id and held.shift_start_utc = changes.shift_start_utc
    {%- for has_not_ended in ('runs.job_end_utc > shifts.shift_start_utc', 'runs.job_end_utc is null') %}
    union all
    select runs.ent_id, runs.job_start_utc
    from {{ changes }} as changes
    inner join {{ ref('dim_shift') }} as shifts
        on shifts.ent_id = changes.ent_id and shifts.shift_start_utc = changes.shift_start_utc
    inner join {{ live('job_history') }} as runs on runs.ent_id = shifts.ent_id and {{ has_not_ended }}
    where shifts.shift_end_utc is null or runs.job_start_utc < shifts.shift_end_utc
    {%- endfor %}
{% endmacro %}


{% macro fct_oee_job__stale_after_oee_exec(changes) %}
    select ent_id, shift_start_utc from {{ ref('dim_shift') }}
    where ent_id in (select ent_id from {{ changes }} as changes)
{% endmacro %}
