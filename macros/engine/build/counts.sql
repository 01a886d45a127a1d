{# How many rows of the scratch table `changes` have each action of changes_query(). #}

{# Rows of (action, is_late, count). One more action counts the changes to rows whose departure is `recorded`. #}
{% macro count_actions() %}
    select curator_action, curator_is_late, count(*) as row_count
    from {{ scratch('changes') }}
    group by curator_action, curator_is_late
    union all
    select 'recorded', 0, count(*) from {{ scratch('changes') }} where curator_departure is not null
{% endmacro %}


{# The actions that stand for a difference between MES and the curated rows. The others only concern their records. #}
{% macro differing_actions() %}
    {{ return(['insert', 'update', 'fill', 'reuse', 'revive', 'delete', 'restore', 'unlogged']) }}
{% endmacro %}


{% macro total_of(counts, actions, is_late=[0, 1]) %}
    {{ return(counts | selectattr(0, 'in', actions) | selectattr(1, 'in', is_late) | sum(attribute=2) | int) }}
{% endmacro %}
