{# The log's entries for this type's table, however the log spells it, with keys of the key's type. #}
{% macro log_entries(type, since, after=none) %}
    {%- set name = type.source.identifier | lower | replace('_', '') | replace(' ', '') -%}
    {%- set spelling = "replace(replace(replace(replace(replace(lower(table_name), '_', ''), ' ', ''), '[', ''), ']', ''), '\"', '')" -%}
    select {{ parsed_key('key_value', key_columns(type)[0]) }} as key_value, deleted_time_utc, context, row_id
    from {{ type.log }}
    where deleted_time_utc >= {{ since }}{{ ' and row_id > ' ~ after if after is not none }}
        and right(concat('.', {{ spelling }}), {{ name | length + 1 }}) = {{ text_literal('.' ~ name) }}
{%- endmacro %}


{#
    Each lookback reads the delete log's recent entries again, since one can be committed late. After a large purge
    that would take seconds in each cycle. But a late entry leaves a gap in the log's numbers until it comes. So where
    there are many entries and no gap, a build records the last number, and lookbacks and scans begin after it.
    A sweep and a load read by time alone, which covers a log whose numbers have gone back.
#}
{% macro many_entries() %}{{ return(1000) }}{% endmacro %}


{# A subquery: the number of the last entry from the time `since` on, if they are many and have no gap. #}
{% macro last_of_many_entries(type, since) -%}
    (
        select max(last_id)
        from (
            select count(*) as entries, min(row_id) as first_id, max(row_id) as last_id from {{ type.log }} where deleted_time_utc >= {{ since }}
        ) as recent
        where entries > {{ many_entries() }} and entries = last_id - first_id + 1
            and (first_id = 1 or exists (select 1 from {{ type.log }} as earlier where earlier.row_id = first_id - 1))
    )
{%- endmacro %}
