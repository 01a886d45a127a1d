{# Which rows of fct_utilization_event a change makes stale. docs/reference/marts.md explains these macros. #}

{% macro fct_utilization_event__rules() %}
    {{ return({'numbers': fct_utilization__rules().numbers}) }}
{% endmacro %}


{# Where a changed event is now, and where it used to be. #}
{% macro fct_utilization_event__stale_after_util_history(changes) %}
    {% set places %}
        select ent_id, event_time_utc as start_utc from {{ changes }} as changes
        union
        select existing.ent_id, existing.start_utc from {{ changes }} as changes inner join {{ this }} as existing on existing.log_id = changes.log_id
    {% endset %}
    {{ events_around(places) }}
{% endmacro %}


{% macro fct_utilization_event__stale_after_util_reas(changes) %}
    {% set places %}
        select ent_id, start_utc from {{ this }}
        where exists (select 1 from {{ changes }} as changes) and reas_cd in (select reas_cd from {{ changes }} as changes)
    {% endset %}
    {{ events_around(places) }}
{% endmacro %}


{# The `places`, the event before and after each, and the whole of those events' stops, which a change between them can join or split. #}
{% macro events_around(places) %}
    select ent_id, start_utc from ({{ places }}) as places
    union all
    select events.ent_id, events.start_utc
    from (
        select distinct
            neighbours.ent_id, coalesce(neighbours.stop_start_utc, neighbours.start_utc) as first_utc,
            case when neighbours.stop_start_utc is null then neighbours.end_utc else neighbours.stop_end_utc end as until_utc
        from (
            {%- for nearest, side in (('max', '<'), ('min', '>')) %}
            {{ 'union all' if not loop.first }}
            select places.ent_id, (
                select {{ nearest }}(others.start_utc) from {{ this }} as others where others.ent_id = places.ent_id and others.start_utc {{ side }} places.start_utc
            ) as start_utc
            from ({{ places }}) as places
            {%- endfor %}
        ) as nearest
        inner join {{ this }} as neighbours on neighbours.ent_id = nearest.ent_id and neighbours.start_utc = nearest.start_utc
    ) as spans
    inner join {{ this }} as events
        on events.ent_id = spans.ent_id and events.start_utc >= spans.first_utc and events.start_utc < {{ or_never('spans.until_utc') }}
{% endmacro %}
