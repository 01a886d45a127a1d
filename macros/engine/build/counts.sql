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
    {{ return(['insert', 'update', 'reuse', 'revive', 'delete', 'restore', 'unlogged']) }}
{% endmacro %}


{% macro count_of(action, rows) %}
    {{ return(rows | selectattr(0, 'eq', action) | map(attribute=2) | first | default(0) | int) }}
{% endmacro %}


{# Rows that begin with (action, is_late, count), as {action: {'recent': count, 'late': count}}. #}
{% macro counts_by_action(rows) %}
    {% set counts = {} %}
    {% for action in differing_actions() + ['return', 'purge', 'recorded'] %}
        {% do counts.update({action: {'recent': 0, 'late': 0}}) %}
    {% endfor %}
    {% for row in rows if row[0] in counts %}
        {% do counts[row[0]].update({'late' if row[1] == 1 else 'recent': row[2] | int}) %}
    {% endfor %}
    {{ return(counts) }}
{% endmacro %}


{% macro total_of(counts, actions, ages=['recent', 'late']) %}
    {% set numbers = [] %}
    {% for action in actions %}{% for age in ages %}{% do numbers.append(counts[action][age]) %}{% endfor %}{% endfor %}
    {{ return(numbers | sum) }}
{% endmacro %}
