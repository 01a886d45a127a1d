{#
    The one rule for why a row left MES. docs/history.md has it as a table.

    It gives the name of the first rule that fits the row `facts`, whose columns history/departures.sql explains.
    Builds, mes_deletes(), `verify` and `doctor` all ask it. A verdict that is_final() is never asked for again.
#}
{% macro deciding_rule(type) -%}
    case
        when facts.curator_model_says is not null then 'model'
        when facts.successor_key is not null or {{ is_key_edit('facts.delete_context') }} then 'key'
        when facts.evidence = 'log' and {{ is_purge_context(type, 'facts.delete_context') }} then 'context'
        {%- if type.purge_age_days %}
        when {{ is_older_than('facts.happened_at_utc', type.purge_age_days, 'facts.departed_at_utc') }} then 'age'
        {%- endif %}
        when facts.evidence = 'sweep' and facts.shape = 'purge' then 'old_end'
        {%- if accepts_deletes(type) %}
        when {{ '1 = 1' if type.deletes else "facts.shape in ('accident', 'twin')" }} then 'operator'
        {%- endif %}
        when facts.shape in ('purge', 'accident', 'twin') then 'shape'
        when facts.evidence in ('log', 'compare') then 'delete'
        else 'unknown'
    end
{%- endmacro %}


{# The `departure` that the rule named by the SQL `rule` gives. The marts count a row unless it is deleted or replaced. #}
{% macro verdict_of(type, rule) -%}
    case
        when {{ rule }} = 'model' then curator_model_says
        when {{ rule }} = 'key' then '{{ 'deleted' if type.deletes else 'replaced' }}'
        when {{ rule }} in ('context', 'age', 'old_end') then 'purged'
        when {{ rule }} in ('operator', 'delete') then 'deleted'
        when {{ rule }} = 'shape' then 'held'
        else 'missing'
    end
{%- endmacro %}


{# A subquery: each row of the query `facts`, with its curator_rule and its curator_verdict. #}
{% macro judged(type, facts) -%}
    (
        select ruled.*, {{ verdict_of(type, 'curator_rule') }} as curator_verdict
        from (select facts.*, {{ deciding_rule(type) }} as curator_rule from ({{ facts }}) as facts) as ruled
    )
{%- endmacro %}


{# No var and no repair changes the verdict of such a record. #}
{% macro is_final(record) -%}
    ({{ record }}.departure = 'purged' or coalesce({{ record }}.decided_by, '') in ('operator', 'model'))
{%- endmacro %}


{% macro stops_counting(departure) -%}
    {{ departure }} in ('deleted', 'replaced')
{%- endmacro %}


{# Identifies the settings that the rule reads. When they change, the next build judges the type's records again. #}
{% macro rule_settings(type) %}
    {{ return(local_md5(tojson([type.settings.purge_context, type.purge_age_days, type.deletes is none, accepts_deletes(type)]))) }}
{% endmacro %}


{% macro accepts_deletes(type) %}
    {{ return(type.name | lower in type.settings.accept_deletes) }}
{% endmacro %}


{% macro is_purge_context(type, context) -%}
    ({% for pattern in type.settings.purge_context %}{{ matches_pattern(context, pattern) }} or {% endfor %}1 = 0)
{%- endmacro %}


{# Our triggers start a context with this when a row's key is edited. #}
{% macro key_edit_context() %}
    {{ return('key edited; ') }}
{% endmacro %}


{% macro is_key_edit(context) -%}
    left(coalesce({{ context }}, ''), {{ key_edit_context() | length }}) = '{{ key_edit_context() }}'
{%- endmacro %}
