{# `curator verify`: the model has read all of MES, and a change that no cycle would take is drift. #}

{% macro report_drift(type) %}
    {% set outcome = {'upserted': 0, 'deleted': 0} %}
    {% if type.columns and type.window.polled and type.window.through %}
        {% do outcome.update(drift_summary(type, find_changes(type))) %}
    {% endif %}
    {{ return(outcome) }}
{% endmacro %}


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
