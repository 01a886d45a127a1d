{# Which rows of fct_oee_loss a change makes stale. docs/reference/marts.md explains these macros. #}

{% macro fct_oee_loss__rules() %}
    {{ return({
        'is_by_shift': true,
        'ignores': {'fct_oee_shift': ['shift_desc']},
        'numbers': {
            'util_reas': {
                'key': 'reas_cd',
                'number': stop_class(),
                'other_columns': ['setuptime', 'failure', 'reas_desc', 'reas_grp_id', 'state_cd', "ref('util_reas')"],
            },
            'item_reas': {
                'key': 'reas_cd',
                'number': reject_class(),
                'other_columns': ['reas_desc', 'reas_grp_id', 'item_grade_cd', 'item_status_cd', "ref('item_reas')"],
            },
        },
    }) }}
{% endmacro %}


{# A stop is judged by its whole length, so a change also bears on the short stops that end the shift before, or begin the one after. #}
{% macro fct_oee_loss__stale_after_fct_utilization(changes) %}
    {%- set events = ref('fct_utilization') %}
    select ent_id, shift_start_utc from {{ changes }} as changes
    {%- for nearest, side in (('max', '<'), ('min', '>')) %}
    union all
    select pieces.ent_id, pieces.shift_start_utc
    from (
        select changes.ent_id, (
            select {{ nearest }}(others.shift_start_utc) from {{ events }} as others
            where others.ent_id = changes.ent_id and others.shift_start_utc {{ side }} changes.shift_start_utc
        ) as shift_start_utc
        from {{ changes }} as changes
    ) as neighbours
    inner join {{ events }} as stops on stops.ent_id = neighbours.ent_id and stops.shift_start_utc = neighbours.shift_start_utc
    inner join {{ events }} as pieces on pieces.log_id = stops.log_id
    where stops.is_downtime = 1 and stops.duration_seconds < {{ small_stop_seconds() }} and not exists (
        select 1 from {{ events }} as nearer
        where nearer.ent_id = stops.ent_id and nearer.shift_start_utc = stops.shift_start_utc and stops.start_utc {{ side }} nearer.start_utc
    )
    {%- endfor %}
{% endmacro %}


{% macro fct_oee_loss__stale_after_util_reas(changes) %}
    select ent_id, shift_start_utc from {{ ref('fct_utilization') }}
    where exists (select 1 from {{ changes }} as changes) and reas_cd in (select reas_cd from {{ changes }} as changes)
{% endmacro %}


{% macro fct_oee_loss__stale_after_item_reas(changes) %}
    select ent_id, shift_start_utc from {{ this }}
    where exists (select 1 from {{ changes }} as changes) and reas_type = 'item' and reas_cd in (select reas_cd from {{ changes }} as changes)
{% endmacro %}
