{#
    A table with no key is a bag of rows. row_identity() gives each a key that is made of its values, so an edit is
    one key that leaves and another that comes. No log can name such a key, and MES cannot be asked for one. So the
    verdicts come from one join of the model with the curated table, and the model needs no mes_deletes().
#}

{# A subquery: the rows of `relation`, which has the model's columns, with the verdicts that mes_deletes() would add. #}
{% macro with_bag_verdicts(build, relation) -%}
    {%- set type, now = build.type, build.window.now -%}
    {%- set left_at = 'coalesce(curated.deleted_at_utc, noted.departed_at_utc, ' ~ timestamp_literal(now) ~ ')' -%}
    (
        select
            given.*,
            case when given.curator_row_key is null then known.curator_row_key end as deleted_curator_row_key,
            case when given.curator_row_key is null then known.deleted_at_utc end as deleted_at_utc,
            {{ own_text(text_literal(missing_context())) }} as delete_context,
            known.is_deleted
        from {{ relation }} as given
        full join (
            select
                curated.curator_row_key,
                {{ left_at }} as deleted_at_utc,
                case when {{ is_purge_age(type, now, event_time(type, 'curated.'), curated_stamp(type), left_at) }} then 0 else 1 end as is_deleted
            from {{ type.table }} as curated
            {{ join_record(type, 'curated') }}
            where coalesce(noted.departure, '') <> 'purged'
                {#- Only `verify` judges a deleted row again, and a batch judges none. #}
                and {{ '1 = 0' if build.window.part == 'batch' else '1 = 1' if build.window.kind == 'verify' else 'not (' ~ is_marked_deleted(type) ~ ')' }}
        ) as known on known.curator_row_key = given.curator_row_key
    )
{%- endmacro %}


{# Whether MES still has the row `curated`, once find_changes() has run. #}
{% macro is_still_in_mes(build) -%}
    {%- set type = build.type -%}
    {%- if type.is_bag -%}
    not exists (
        select 1 from {{ scratch('changes') }} as verdict where verdict.deleted_curator_row_key = curated.curator_row_key
    ) and {{ has_no_record(type) }}
    {%- else -%}
    exists (select 1 from {{ type.source }} as mes where {{ mes_has_key(type, 'curated.') }})
    {%- endif -%}
{%- endmacro %}
