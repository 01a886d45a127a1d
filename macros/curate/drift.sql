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
{% macro next_cycle_judges(type, was_deleted) -%}
    case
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
        {% do drift.update({kind: {'rows': late | sum, 'sample': sample_keys(type, actions) if late | sum else []}}) %}
    {% endfor %}
    {{ return({'drift': drift, 'pending': counts.values() | sum(attribute=0)}) }}
{% endmacro %}


{% macro sample_keys(type, actions) %}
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
            where curator_is_late = 1 and curator_action in ('{{ actions | join("', '") }}')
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
