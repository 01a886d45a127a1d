{#
    The one rule for why a row left MES. docs/history.md has it as a table.

    It gives the name of the first rule that fits the row `facts`, whose columns ../history/departures.sql explains.
    shape.sql and precedents.sql set `shape`. Builds, mes_deletes(), `verify`, `doctor` and `deletes` all ask this rule.
    Only `curator deletes --undo` asks again for a verdict that is_final(), and the next build if it reads the row under a new key.
#}
{% macro deciding_rule(type) -%}
    case
        {%- if type.decision %}
        when 1 = 1 then 'operator'
        {%- endif %}
        when facts.curator_model_says is not null then 'model'
        when facts.successor_key is not null or {{ is_key_edit('facts.delete_context') }} then 'key'
        when facts.evidence = 'log' and {{ is_purge_context(type, 'facts.delete_context') }} then 'context'
        {%- if type.purge_age_days %}
        when {{ is_older_than('facts.happened_at_utc', type.purge_age_days, 'facts.departed_at_utc') }} then 'age'
        {%- endif %}
        when facts.evidence = 'sweep' and facts.shape = 'purge' then 'old_end'
        when facts.shape = 'known' then 'precedent'
        {%- if type.accepts_deletes %}
        when {{ '1 = 1' if type.deletes else "facts.shape in ('accident', 'twin')" }} then 'operator'
        {%- endif %}
        when facts.shape in ('purge', 'accident', 'twin') then 'shape'
        when facts.evidence in ('log', 'compare') then 'delete'
        else 'unknown'
    end
{%- endmacro %}


{# A subquery: each row of the query `facts`, with its curator_rule and the curator_verdict that this gives. #}
{% macro judged(type, facts) -%}
    (
        select ruled.*, case
            when curator_rule = 'model' then curator_model_says
            when curator_rule = 'key' then '{{ 'deleted' if type.deletes else 'replaced' }}'
            when curator_rule in ('context', 'age', 'old_end', 'precedent') then 'purged'
            when curator_rule = 'operator' then '{{ type.decision or 'deleted' }}'
            when curator_rule = 'delete' then 'deleted'
            when curator_rule = 'shape' then 'held'
            else 'missing'
        end as curator_verdict
        from (select facts.*, {{ deciding_rule(type) }} as curator_rule from ({{ facts }}) as facts) as ruled
    )
{%- endmacro %}


{# No var and no repair changes the verdict of such a record. #}
{% macro is_final(record) -%}
    ({{ record }}.departure = 'purged' or coalesce({{ record }}.decided_by, '') in ('operator', 'model'))
{%- endmacro %}


{# The marts count a row with any other verdict. #}
{% macro stops_counting(departure) -%}
    {{ departure }} in ('deleted', 'replaced')
{%- endmacro %}


{# Identifies the settings that the rule reads. When they change, the next build judges the type's records again. #}
{% macro rule_settings(type) %}
    {{ return(local_md5(tojson([type.settings.purge_context, type.purge_age_days, type.deletes is none, type.accepts_deletes]))) }}
{% endmacro %}


{% macro is_purge_context(type, context) -%}
    ({% for pattern in type.settings.purge_context %}{{ matches_pattern(context, pattern) }} or {% endfor %}1 = 0)
{%- endmacro %}


{# Our triggers start a context with this when a row's key is edited. #}
{% macro key_edit_context() %}{{ return('key edited; ') }}{% endmacro %}


{% macro is_key_edit(context) -%}
    left(coalesce({{ context }}, ''), {{ key_edit_context() | length }}) = '{{ key_edit_context() }}'
{%- endmacro %}
