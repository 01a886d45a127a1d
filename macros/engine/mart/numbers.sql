{#
    One row of a reference type can bear on all of history, and most edits to it change no number.
    So the mart keeps the one number that it took from each row, in staging_mart_number, and only
    the rows whose number differs count as changes.
#}

{#
    What the mart that is being built takes from `input`, or none: the `key` of its rows, and the SQL of
    the `number`. A model that has been edited to name one of the `other_columns` follows every edit.
#}
{% macro numbers_read(input) %}
    {% set read = mart_rules(model.name).numbers.get(input.name) %}
    {% for column in (read.other_columns if read else []) if mentions(model.raw_code, column) %}
        {{ return(none) }}
    {% endfor %}
    {{ return(read if input.kind == 'type' and input.columns else none) }}
{% endmacro %}


{% macro current_numbers(input) -%}
    {%- set read = numbers_read(input) -%}
    select distinct row_id, number_read
    from (
        select {{ read.key }} as row_id, cast({{ read.number }} as {{ column_type('double') }}) as number_read
        from {{ lives(input.name) }} as live_rows
    ) as numbers
    where row_id is not null and number_read is not null
{%- endmacro %}


{# A subquery: the keys of the rows whose number is not the one that the mart last read. #}
{% macro changed_numbers(mart, input) -%}
    {%- set old -%}
        select row_id, number_read from {{ state_table('staging_mart_number') }}
        where mart_id = {{ mart.id }} and input_id = {{ text_literal(input.name) }}
    {%- endset -%}
    {%- set new, key = current_numbers(input), numbers_read(input).key -%}
    (
        select row_id as {{ key }} from ({{ old }} except {{ new }}) as removed
        union
        select row_id as {{ key }} from ({{ new }} except {{ old }}) as added
    )
{%- endmacro %}


{# A row that was written during this build may have been read before or after. Its -1 makes it a change next time. #}
{% macro record_numbers(mart, input) %}
    {%- set table, input_id, key = state_table('staging_mart_number'), text_literal(input.name), numbers_read(input).key %}
    delete from {{ table }} where mart_id = {{ mart.id }} and input_id = {{ input_id }};
    insert into {{ table }} (mart_id, input_id, row_id, number_read)
    select {{ mart.id }}, {{ input_id }}, row_id, number_read
    from (
        {{ current_numbers(input) }}
        union
        select {{ key }}, -1 from {{ changed_rows(dict(input, since=input.through, has_notes=true)) }} as later_rows where {{ key }} is not null
    ) as all_numbers;
{% endmacro %}
