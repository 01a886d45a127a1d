{#
    A table with no key is a bag of rows. row_identity() gives each a key that is made of its values, so an edit is
    one key that leaves and another that comes. No log can name such a key, and MES cannot be asked for one. So the
    verdicts come from one join of the model with the curated table, and the model needs no mes_deletes().
#}

{#
    A subquery: the rows of `relation`, which has the model's columns, with the verdicts that mes_deletes() would add.
    A row that is old enough for the purge was edited all the same if MES has a later row for the very same time.
#}
{% macro with_bag_verdicts(build, relation) -%}
    {%- set type, given = build.type, {} -%}
    {%- for column in build.output.data if column.name | lower in type.columns %}{% do given.update({column.name | lower: column}) %}{% endfor -%}
    {%- set has_successor -%}
        max(case when given.curator_row_key is not null then coalesce(known.curated_at_utc, {{ timestamp_literal(build.stamp) }}) end) over (
            partition by case when given.curator_row_key is null then known.curator_event_at else {{ happened_at(dict(type, columns=given), 'given.') }} end
        ) > known.curated_at_utc
    {%- endset -%}
    (
        select
            given.*,
            case when given.curator_row_key is null then known.curator_row_key end as deleted_curator_row_key,
            case when given.curator_row_key is null then known.deleted_at_utc end as deleted_at_utc,
            {{ own_text(text_literal(missing_context())) }} as delete_context,
            case when {{ has_successor if is_aged(build) else '1 = 0' }} then 1 else 1 - known.is_purge end as is_deleted
        from {{ relation }} as given
        {{ 'left' if build.window.part == 'batch' else 'full' }} join ({{ bag_rows_to_judge(build) }}) as known on known.curator_row_key = given.curator_row_key
    )
{%- endmacro %}


{% macro is_aged(build) %}
    {% set type = build.type %}
    {{ return(type.purge_age_days and build.window.part != 'batch' and (event_column(type, type.columns) or stamp_column(type, type.columns))) }}
{% endmacro %}


{# A batch judges none. Only `verify` judges a deleted row again, and not one that has a live row for the same time. #}
{% macro bag_rows_to_judge(build) %}
    {%- set type, now = build.type, build.window.now %}
    {%- set left_at = 'coalesce(curated.deleted_at_utc, noted.departed_at_utc, ' ~ timestamp_literal(now) ~ ')' %}
    {%- set is_live = 'case when ' ~ is_marked_deleted(type) ~ ' then 0 else 1 end' %}
    select * from (
        select
            curated.curator_row_key, curated.curated_at_utc, noted.departure,
            {{ happened_at(type) }} as curator_event_at,
            {{ left_at }} as deleted_at_utc,
            case when {{ is_purge_age(type, now, event_time(type, 'curated.'), curated_stamp(type), left_at) }} then 1 else 0 end as is_purge,
            case
                when {{ is_live }} = 1 then 1
                {%- if build.window.kind == 'verify' and is_aged(build) %}
                else 1 - max({{ is_live }}) over (partition by {{ happened_at(type) }})
                {%- endif %}
            end as is_judged
        from {{ type.table }} as curated
        {{ join_record(type, 'curated') }}
    ) as rows_so_far
    where {{ '1 = 0' if build.window.part == 'batch' else "is_judged = 1 and coalesce(departure, '') <> 'purged'" }}
{% endmacro %}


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
