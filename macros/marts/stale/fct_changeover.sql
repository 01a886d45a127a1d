{# Which rows of the view fct_changeover a change sends to the lake. docs/how-to/lake.md explains these macros. #}

{#
    The runs whose changeovers can reach into `spans`, a query for ent_id, from_utc and until_utc. Such a run starts after
    a span has begun, and the run before it had started by that span's end. The runs between two spans are left out.
#}
{% macro changeovers_across(spans, runs) %}
    select ent_id, at_utc as end_utc
    from (
        select ent_id, at_utc, is_run, other_utc, max(case when is_run = 0 then other_utc end) over (
            partition by ent_id order by at_utc, is_run rows unbounded preceding
        ) as reach_utc
        from (
            select ent_id, from_utc as at_utc, 0 as is_run, until_utc as other_utc from ({{ spans }}) as spans
            union all
            select runs.ent_id, runs.job_start_utc, 1, {{ previous_run_start('runs', runs) }}
            from (select ent_id, min(from_utc) as from_utc from ({{ spans }}) as spans group by ent_id) as spans
            inner join {{ runs }} as runs on runs.ent_id = spans.ent_id and runs.job_start_utc >= spans.from_utc
        ) as points
    ) as points
    where is_run = 1 and (other_utc is null or other_utc <= reach_utc)
{% endmacro %}


{# A run is part of two changeovers, and those of other positions share their time. #}
{% macro changeovers_around(changes, runs) %}
    {%- set spans %}
        select changes.ent_id, changes.job_start_utc as from_utc, coalesce((
            select min(followers.job_start_utc) from {{ runs }} as followers
            where followers.ent_id = changes.ent_id and followers.job_pos = changes.job_pos and followers.job_start_utc > changes.job_start_utc
        ), changes.job_start_utc) as until_utc
        from {{ changes }} as changes
    {%- endset %}
    {{ changeovers_across(spans, runs) }}
{% endmacro %}


{% macro no_changeovers(changes) %}
    select ent_id, shift_start_utc as end_utc from {{ changes }} as changes where 1 = 0
{% endmacro %}


{% macro fct_changeover__stale_after_fct_run(changes) %}
    select ent_id, job_start_utc as end_utc from {{ changes }} as changes
    union all
    {{ changeovers_around(changes, this) }}
{% endmacro %}


{# The runs that take their item from a changed job. The view reads `job` itself, or fct_run would be built in every busy cycle. #}
{% macro fct_changeover__stale_after_fct_job_run(changes) %}
    {%- set runs = looked_up('fct_run') %}
    {%- if not (runs and input_columns('job')) %}{{ return(no_changeovers(changes)) }}{% endif %}
    {%- set unnamed %}(
        select runs.ent_id, runs.job_pos, runs.job_start_utc
        from {{ ref('job') }} as jobs
        inner join {{ runs }} as runs on runs.wo_key = {{ name_key('jobs.wo_id') }}
        where jobs.curated_at_utc > coalesce({{ read_through('job') }}, {{ earliest_time() }}) and coalesce(rtrim(runs.item_id), '') = ''
    ){% endset %}
    {{ changeovers_around(unnamed, runs) }}
{% endmacro %}


{% macro fct_changeover__stale_after_fct_utilization(changes) %}
    {%- set runs = looked_up('fct_run') %}
    {%- set spans = 'select ent_id, start_utc as from_utc, end_utc as until_utc from ' ~ changes ~ ' as changes' %}
    {{ changeovers_across(spans, runs) if runs else no_changeovers(changes) }}
{% endmacro %}


{% macro fct_changeover__stale_after_dim_shift(changes) %}
    {%- set runs = looked_up('fct_run') %}
    {%- if not runs %}{{ return(no_changeovers(changes)) }}{% endif %}
    select runs.ent_id, runs.job_start_utc as end_utc
    from {{ changes }} as changes
    inner join {{ runs }} as runs on runs.ent_id = changes.ent_id and runs.job_start_utc >= changes.shift_start_utc
        and runs.job_start_utc < {{ or_never('changes.shift_end_utc') }}
{% endmacro %}
