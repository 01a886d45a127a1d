{#
    A table with no key is a bag of rows. row_identity() gives each a key that is made of its values, so an edit is
    one key that leaves and another that comes. No log can name such a key, and MES cannot be asked for one. So the
    rows that have left come from one join of the model with the curated table, and the model needs no mes_deletes().
#}

{# A subquery: the rows of `relation`, which has the model's columns, with what mes_deletes() would add. A batch adds none. #}
{% macro with_bag_deletes(build, relation) -%}
    {%- set type = build.type -%}
    {%- set facts -%}
        select {{ departure_facts(type, 'compare', timestamp_literal(build.window.now)) }}
        from {{ type.table }} as curated
        where {{ '1 = 0' if build.window.part == 'batch' else has_no_record(type) }}
    {%- endset -%}
    (
        select
            given.*,
            case when given.curator_row_key is null then known.curator_row_key end as deleted_curator_row_key,
            case when given.curator_row_key is null then known.departed_at_utc end as deleted_at_utc,
            known.delete_context,
            case when known.curator_verdict = 'purged' then 0 else 1 end as is_deleted
        from {{ relation }} as given
        {{ 'left' if build.window.part == 'batch' else 'full' }} join {{ judged(type, facts) }} as known on known.curator_row_key = given.curator_row_key
    )
{%- endmacro %}
