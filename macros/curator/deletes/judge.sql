{#
    Where a delete is judged, for builds, the scan, `verify` and `doctor` alike. `keys` is a search of
    departed_keys.sql. The result is the subquery that mes_deletes() gives to a model.

    A row is really deleted when MES no longer has its key, and the purge did not take it.
#}
{% macro judged_keys(type, keys, now) -%}
    (
        select
            facts.*,
            case when is_in_mes = 0 and is_purge = 0 then 1 else 0 end as is_real_delete
        from (
            select
                {%- for column in key_columns(type) %}
                departed.{{ column.sql }} as {{ quote_name('deleted_' ~ column.name | lower) }},
                {%- endfor %}
                departed.deleted_at_utc,
                departed.delete_context,
                case when exists (
                    select 1 from {{ type.source }} as mes
                    where {{ mes_has_key(type, 'departed.') }}
                ) then 1 else 0 end as is_in_mes,
                {{ is_purge(type, now) }} as is_purge
            from (
                {{ keys }}
            ) as departed
        ) as facts
    )
{%- endmacro %}


{# 1 when the purge took the row `departed`: by its context, by its age, or as its record says where nothing else is left. #}
{% macro is_purge(type, now) -%}
    case
        when departed.curator_is_settled = 1 then 1
        when {{ is_key_edit('departed.delete_context') }} then 0
        when {{ is_purge_context(type, 'departed.delete_context') }} then 1
        when {{ is_purge_age(type, now, 'departed.curator_event_at', 'departed.last_edit_at', 'departed.deleted_at_utc') }} then 1
        else 0
    end
{%- endmacro %}


{% macro is_purge_context(type, context) -%}
    ({{ matches_pattern(context, type.settings.purge_context) }} and {{ context }} <> {{ text_literal(missing_context()) }} and not {{ is_key_edit(context) }})
{%- endmacro %}


{# Whether a row with these times was older than purge_age_days `at` the time of its delete. #}
{% macro is_purge_age(type, now, event, last_edit, at) %}
    {{ return(is_older_than(type, now, type.purge_age_days, event, last_edit, at) if type.purge_age_days else '1 = 0') }}
{% endmacro %}


{# Our triggers start a context with this when a row's key is edited. The row is still in MES, so that is never a purge. #}
{% macro key_edit_context() %}
    {{ return('key edited; ') }}
{% endmacro %}


{% macro is_key_edit(context) -%}
    left(coalesce({{ context }}, ''), {{ key_edit_context() | length }}) = '{{ key_edit_context() }}'
{%- endmacro %}
