{# Which job a run belongs to, where MES has given one key to several. #}

{#
    The rate of the job that had this key during the row `run` of job_history, if another has it now. It is 0 if that job had
    no rate, and null if the run is today's job's. A run belongs to an earlier job if

        - it began before that job left MES, and the copy had it by then, or
        - no poll saw a job leave, but its row lay idle for a week, was then written anew, and has since had another run.

    Any other edit of a job corrects all its runs. After the clock has stepped, the times of two types can be out of order. So a
    run from before the job's idle week is its run anyhow, and one that MES first wrote with or after the next job is not.
#}
{% macro rate_of_earlier_job(run) %}
    {%- if curator_settings is undefined %}{{ return(mes_curator.with_curator_macros('rate_of_earlier_job', run)) }}{% endif %}
    {%- set jobs, runs = (input_history('job'), input_history('job_history')) if execute else (none, none) %}
    {%- if not (jobs and jobs.has_lives and runs) %}{{ return('cast(null as ' ~ column_type('double') ~ ')') }}{% endif %}
    {%- set type = describe_type(jobs.node, curator_settings()) %}
    {%- set idle = idle_from(type, jobs.columns, 'earlier') %}
    {%- set versions -%}
        (/* live */
            select {{ version_list(jobs) }}, earlier.replaced_at_utc as curator_replaced_at, {{ idle }} as curator_idle_from, (
                select min(noted.departed_at_utc) from {{ jobs.departures }} as noted
                where {{ same_key(jobs, 'noted', 'earlier') }} and noted.displaced_at_utc = earlier.replaced_at_utc
            ) as curator_left_at
            from {{ jobs.versions }} as earlier
        /* end of live */)
    {%- endset %}
    {%- set job = {'columns': jobs.columns, 'key': ['wo_id', 'oper_id', 'seq_no'], 'source_columns': {}} %}
    (
        select coalesce({{ units_per_second('est_prod_rate', 'prod_uom', 'batch_size') }}, 0)
        from {{ live_rows('job', versions, ['curator_replaced_at', 'curator_idle_from', 'curator_left_at']) }} as former
        where {{ same_key(job, 'former', run) }} and case
            when former.curator_left_at is not null then case
                when {{ run }}.job_start_utc < former.curator_idle_from and former.curator_idle_from < former.curator_left_at then 1
                when /* live */ {{ first_edited(runs, run) }} >= {{ next_edited(type, jobs, 'former') }} /* end of live */ then 0
                when {{ run }}.job_start_utc < former.curator_left_at and {{ first_curated(runs, run) }} < former.curator_left_at then 1
            end
            when {{ run }}.job_start_utc < former.curator_idle_from and former.curator_idle_from < former.curator_replaced_at then (
                select max(1) from {{ runs.table }} as again
                where {{ same_key(job, 'again', run) }} and again.job_start_utc > former.curator_idle_from and again.curated_at_utc > {{ first_curated(runs, run) }}
            )
        end = 1
        order by former.curator_replaced_at offset 0 rows fetch next 1 rows only
    )
{%- endmacro %}


{# A week after the last edit of the job `alias`. #}
{% macro idle_from(type, columns, alias) %}
    {{ return(add_minutes(edited_at(type, columns, alias), 7 * 1440)) }}
{% endmacro %}


{# The stamp of the row that replaced the version `alias` of a job. #}
{% macro next_edited(type, jobs, alias) -%}
    coalesce(
        {%- for table in (jobs.versions, jobs.table) %}
        (
            select min({{ edited_at(type, jobs.columns, 'next_job') }}) from {{ table }} as next_job
            where {{ same_key(jobs, 'next_job', alias) }} and next_job.curated_at_utc = {{ alias }}.curator_replaced_at
        ){{ ',' if loop.first }}
        {%- endfor %}
    )
{%- endmacro %}


{# When the copy first had this run. #}
{% macro first_curated(runs, run) -%}
    (select min(coalesce(past.curated_at_utc, alike.curated_at_utc)) {{ forms_of_run(runs, run) }})
{%- endmacro %}


{# The stamp that it had then. #}
{% macro first_edited(runs, run) -%}
    {%- set type = describe_type(runs.node, curator_settings()) -%}
    (
        select coalesce({{ edited_at(type, runs.columns, 'past') }}, {{ edited_at(type, runs.columns, 'alike') }})
        {{ forms_of_run(runs, run) }}
        order by coalesce(past.curated_at_utc, alike.curated_at_utc) offset 0 rows fetch next 1 rows only
    )
{%- endmacro %}


{# The `from` and `where` of a run's rows and their versions, perhaps under another start: no entity runs one job twice at once. #}
{% macro forms_of_run(runs, run) -%}
    from {{ runs.table }} as alike
    left join {{ runs.versions }} as past on {{ same_key(runs, 'past', 'alike') }}
    where alike.ent_id = {{ run }}.ent_id and alike.wo_id = {{ run }}.wo_id and alike.oper_id = {{ run }}.oper_id
        and alike.seq_no = {{ run }}.seq_no and (alike.job_start_utc = {{ run }}.job_start_utc or (
            alike.job_start_utc < {{ run }}.job_end_utc and {{ run }}.job_start_utc < alike.job_end_utc and alike.job_end_utc < {{ end_of_time() }}
        ))
{%- endmacro %}


{# For job__as_input(): the versions that rate_of_earlier_job() may need. #}
{% macro idle_versions_kept(type, alias) -%}
    {{ idle_from(type, type.columns, alias) }} < {{ alias }}.replaced_at_utc
{%- endmacro %}


{# A run that MES left open ends when the next one starts in its position. #}
{% macro next_run_start(run) -%}
    (
        select min(followers.job_start_utc) from {{ live('job_history') }} as followers
        where followers.ent_id = {{ run }}.ent_id and followers.job_start_utc > {{ run }}.job_start_utc
            and coalesce(followers.job_pos, 0) = coalesce({{ run }}.job_pos, 0)
    )
{%- endmacro %}


{# `runs` is the table of fct_run. #}
{% macro previous_run_start(run, runs) -%}
    (
        select max(former.job_start_utc) from {{ runs }} as former
        where former.ent_id = {{ run }}.ent_id and former.job_pos = {{ run }}.job_pos and former.job_start_utc < {{ run }}.job_start_utc
    )
{%- endmacro %}
