{# `curator verify`: the model has read all of MES, and a change that no cycle would take is drift. #}

{% macro report_drift(type) %}
    {% set outcome = {'upserted': 0, 'deleted': 0} %}
    {% if type.columns and type.window.polled and type.window.through %}
        {% do outcome.update(drift_summary(type, find_changes(type))) %}
    {% endif %}
    {{ return(outcome) }}
{% endmacro %}


{#
    Whether a cycle would make the change that a recently deleted key needs. A cycle only sets the
    flags of such a row, and looks at a marked one again only while the log has its entry: a restore
    of MES brings the row back, and takes the entry away.
#}
{% macro next_cycle_judges(type, was_deleted, has_other_values) -%}
    case
        when {{ type.output.is_upsert }} and {{ has_other_values }} then 0
        when {{ was_deleted }} then case
            {%- if type.deletes == 'log' %}
            when curated.{{ type.output.key[0].sql }} in (
                select key_value from ({{ log_entries(type, timestamp_literal(type.window.usual)) }}) as entry
            ) then 1
            {%- else %}
            when {{ type.output.is_upsert }} then 1
            {%- endif %}
        end
        when not {{ type.output.is_upsert }} then 1
    end = 1
{%- endmacro %}


{% macro drift_summary(type, counts) %}
    {% set is_braked = brake_stops(type, counts['delete'] | sum) %}
    {% if is_braked %}
        {% set counts = dict(counts, delete=[0, counts['delete'] | sum]) %}
    {% endif %}
    {% set drift = {} %}
    {% for kind, actions in {
        'missing': ['insert'],
        'different': ['update'],
        'wrongly_live': ['delete'],
        'wrongly_deleted': ['revive', 'restore'],
        'unlogged': ['unlogged'],
    }.items() %}
        {% set late = [] %}
        {% for action in actions %}{% do late.append(counts[action][1]) %}{% endfor %}
        {% set lateness = [0, 1] if is_braked and kind == 'wrongly_live' else [1] %}
        {% do drift.update({kind: {'rows': late | sum, 'sample': sample_keys(type, actions, lateness) if late | sum else []}}) %}
    {% endfor %}
    {% set deletes = counts['delete'][0] %}
    {{ return({
        'drift': drift,
        'pending': counts.values() | sum(attribute=0),
        'pending_deletes': {'rows': deletes, 'sample': sample_keys(type, ['delete'], [0]) if deletes else []},
        'is_braked': is_braked,
    }) }}
{% endmacro %}


{# No cycle takes deletes that the brake stops, so they are drift, however recent. #}
{% macro brake_stops(type, deletes) %}
    {% set cycles_accept = runner_request().get('verify') == 'report' and type.name | lower in type.settings.accept_deletes %}
    {{ return(deletes > 0 and 'is_deleted' in type.columns and not cycles_accept and brake_cause(type, deletes) is not none) }}
{% endmacro %}


{% macro sample_keys(type, actions, lateness=[1]) %}
    {% set key = [] %}
    {% for column in type.output.key %}
        {% do key.append('coalesce(' ~ column.sql ~ ', ' ~ type.output.deleted_key[loop.index0].sql ~ ')' if type.deletes else column.sql) %}
    {% endfor %}
    {% set sql %}
        select {% for value in key %}part_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
        from (
            select
                {% for value in key %}{{ value }} as part_{{ loop.index }}, {% endfor %}
                row_number() over (order by {{ key | join(', ') }}) as place
            from {{ scratch('changes') }}
            where curator_is_late in ({{ lateness | join(', ') }}) and curator_action in ('{{ actions | join("', '") }}')
        ) as drifted
        where place <= 5
        order by place
    {% endset %}
    {% set samples = [] %}
    {% for row in query_rows(sql) %}
        {% do samples.append(row | join('/')) %}
    {% endfor %}
    {{ return(samples) }}
{% endmacro %}
