{# Drift is a difference between MES and the curated table that no cycle will mend. #}

{#
    For changes_query(): 1 for drift. A cycle looks at a marked row again only while the log has its entry,
    and a restore of MES brings the row back and takes the entry away.
#}
{% macro is_drift(build) %}
    {% set type = build.type %}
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


{# For each action and lateness of `changes`, its first five keys: rows of (action, is_late, count, key parts), by key. #}
{% macro samples_query(build, changes) %}
    {%- set key = row_key(build, '') %}
    select curator_action, curator_is_late, row_count{% for value in key %}, part_{{ loop.index }}{% endfor %}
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
    {% set counts = counts_by_action(samples) %}
    {% set deletes = total_of(counts, ['delete']) %}
    {% set is_braked = is_braked and deletes > 0 %}
    {% if is_braked %}
        {% set counts = dict(counts, delete={'recent': 0, 'late': deletes}) %}
    {% endif %}
    {% set drift = {} %}
    {% for kind, actions in {
        'missing': ['insert'],
        'different': ['update', 'reuse'],
        'wrongly_live': ['delete'],
        'wrongly_deleted': ['revive', 'restore'],
        'unlogged': ['unlogged'],
    }.items() %}
        {% set lateness = [0, 1] if is_braked and kind == 'wrongly_live' else [1] %}
        {% do drift.update({kind: {'rows': total_of(counts, actions, ['late']), 'sample': sample_keys(samples, actions, lateness)}}) %}
    {% endfor %}
    {% set waiting, held = counts['delete'].recent, recorded_keys(build.type, "departure = 'held'") %}
    {{ return({
        'drift': dict(drift, held=held),
        'pending': total_of(counts, differing_actions(), ['recent']),
        'pending_deletes': {'rows': waiting, 'sample': sample_keys(samples, ['delete'], [0]) if waiting else []},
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


{% macro sample_keys(samples, actions, lateness) %}
    {% set keys = [] %}
    {% for row in samples if row[0] in actions and row[1] in lateness %}
        {% do keys.append((row | list)[3:] | join('/')) %}
    {% endfor %}
    {{ return(keys[:5]) }}
{% endmacro %}
