{# Which rows of dim_shift a change makes stale. docs/reference/marts.md explains these macros. #}

{# A shift also ends the one before it. #}
{% macro dim_shift__stale_after_shift_history(changes) %}
    select ent_id, shift_start_utc from {{ changes }} as changes
    union all
    select changes.ent_id, (
        select max(previous.shift_start_utc) from {{ this }} as previous
        where previous.ent_id = changes.ent_id and previous.shift_start_utc < changes.shift_start_utc
    ) as shift_start_utc
    from {{ changes }} as changes
{% endmacro %}


{% macro dim_shift__stale_after_shift(changes) %}
    select ent_id, shift_start_utc from {{ this }}
    where shift_id in (select shift_id from {{ changes }} as changes)
{% endmacro %}
