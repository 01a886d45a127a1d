{# Drift is a difference between MES and the curated table that no cycle will mend. #}

{#
    For changes_query(): 1 for drift. A cycle looks at a marked row again only while the log has its entry,
    and a restore of MES brings the row back and takes the entry away.
#}
{% macro is_drift(build) %}
    {% set type = build.type %}
    {% if type.is_whole %}
        {# Its next build compares every row, and leaves only those that no entry of its log tells of. #}
        {% set is_unlogged = 'batch.delete_context = ' ~ text_literal(missing_context()) ~ ' and not ' ~ build.output.is_upsert %}
        {{ return('case when ' ~ is_unlogged ~ ' then 1 else 0 end' if type.deletes == 'log' else '0') }}
    {% endif %}
    {% set is_judged -%}
        case
            when {{ is_marked_deleted(type) }} then case
                {%- if type.deletes == 'log' %}
                when curated.{{ build.output.key[0].sql }} in (
                    select key_value from ({{ log_entries(type, timestamp_literal(build.window.lookback)) }}) as entry
                ) then 1
                {%- else %}
                when {{ build.output.is_upsert }} then 1
                {%- endif %}
            end
            when noted.departure <> 'missing' and not {{ build.output.is_upsert }} then 0
            else 1
        end = 1
    {%- endset %}
    {{ return(is_past_lookback(build, is_judged)) }}
{% endmacro %}


{# For each action and lateness of `changes`, its first five keys: rows of (action, is_late, count, key parts), by key. Only the first has the count. #}
{% macro samples_query(build, changes) %}
    {%- set key = row_key(build, '') %}
    select curator_action, curator_is_late, case when place = 1 then row_count else 0 end as row_count{% for value in key %}, part_{{ loop.index }}{% endfor %}
    from (
        select
            curator_action, curator_is_late,
            {% for value in key %}{{ value }} as part_{{ loop.index }}, {% endfor %}
            count(*) over (partition by curator_action, curator_is_late) as row_count,
            row_number() over (partition by curator_action, curator_is_late order by {{ key | join(', ') }}) as place
        from {{ changes }} as changes
    ) as drifted
    where place <= 5
    order by {% for value in key %}part_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
{% endmacro %}


{# `samples` are the rows of samples_query(). No cycle takes deletes that the brake stops, so they are drift, however recent. #}
{% macro drift_summary(build, samples, is_braked) %}
    {% set is_braked, drift = is_braked and total_of(samples, ['delete']) > 0, {} %}
    {% for kind, actions in {
        'missing': ['insert'],
        'different': ['update', 'fill', 'reuse'],
        'wrongly_live': ['delete'],
        'wrongly_deleted': ['revive', 'restore'],
        'unlogged': ['unlogged'],
    }.items() %}
        {% do drift.update({kind: sampled_keys(samples, actions, [0, 1] if is_braked and kind == 'wrongly_live' else [1])}) %}
    {% endfor %}
    {% set waiting, held = [] if is_braked else ['delete'], recorded_keys(build.type, "departure = 'held'") %}
    {{ return({
        'drift': dict(drift, held=held),
        'pending': total_of(samples, differing_actions() | reject('eq', 'delete') | list + waiting, is_late=[0]),
        'pending_deletes': sampled_keys(samples, waiting, [0]),
        'is_braked': is_braked or (held.rows > 0 and recorded_keys(build.type, "departure = 'held' and shape = 'accident'").rows > 0),
    }) }}
{% endmacro %}


{# What drift_summary() gave in each step of a repair, as one. The last step has counted all the rows that are held. #}
{% macro summed_drift(summaries) %}
    {% set drift = {} %}
    {% for kind in summaries[0].drift %}
        {% do drift.update({kind: summed_keys((summaries[-1:] if kind == 'held' else summaries) | map(attribute='drift.' ~ kind) | list)}) %}
    {% endfor %}
    {{ return({
        'drift': drift,
        'pending': summaries | sum(attribute='pending'),
        'pending_deletes': summed_keys(summaries | map(attribute='pending_deletes') | list),
        'is_braked': summaries[-1].is_braked,
    }) }}
{% endmacro %}


{% macro summed_keys(found) %}
    {{ return({'rows': found | sum(attribute='rows'), 'sample': (found | sum(attribute='sample', start=[]))[:5]}) }}
{% endmacro %}


{% macro would_brake(build, counts) %}
    {% set deletes = total_of(counts, ['delete']) %}
    {{ return(deletes > 0 and query_rows('select case when ' ~ is_accident(build.type, deletes, deletes) ~ ' then 1 else 0 end as is_braked')[0][0] == 1) }}
{% endmacro %}


{% macro sampled_keys(samples, actions, is_late) %}
    {% set keys = [] %}
    {% for row in samples if row[0] in actions and row[1] in is_late %}{% do keys.append((row | list)[3:] | join('/')) %}{% endfor %}
    {{ return({'rows': total_of(samples, actions, is_late), 'sample': keys[:5]}) }}
{% endmacro %}
