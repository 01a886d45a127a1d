{#
    <table>_departures has a record for each *life* of a key that has ended: from when MES had a row until it left.

    The facts    departed_at_utc, delete_context    from the delete log, else when the row was missed
                 evidence                           how we know: log, compare, or sweep, which shows no delete
                 happened_at_utc                    when the row's event happened, else its last edit
                 shape                              what it looked like among the rows that left with it
                 successor_key                      the key under which MES has the same row now
    The verdict  departure, decided_by              what departures/verdict.sql made of the facts, and by which rule
    Its times    recorded_at_utc                    when it was written
                 ended_at_utc                       when its key came back, or another record corrected it. A key has at most one *open* record.
                 displaced_at_utc                   when MES had given the key to another row. The version replaced then has the values.
                 corrected_at_utc                   when another record took its place
#}

{# Whether the record is the last word on a row that is not in MES. #}
{% macro is_standing(record) -%}
    ({{ record }}.ended_at_utc is null or ({{ record }}.displaced_at_utc is not null and {{ record }}.corrected_at_utc is null))
{%- endmacro %}


{% macro same_life(type, one, other) -%}
    {{ same_key(type, one, other) }} and {{ or_never(one ~ '.displaced_at_utc') }} = {{ or_never(other ~ '.displaced_at_utc') }}
{%- endmacro %}


{# Joins the row `alias` to its open record, as `noted`. #}
{% macro join_record(type, alias) -%}
    left join {{ departure_records(type) }} as noted on {{ same_key(type, 'noted', alias) }} and noted.ended_at_utc is null
{%- endmacro %}


{# Whether the row `curated` has no open record. Not a left join: inside `exists`, DuckDB 2.0 gets that wrong for an empty table. #}
{% macro has_no_record(type) -%}
    not exists (select 1 from {{ departure_records(type) }} as known where {{ same_key(type, 'known', 'curated') }} and known.ended_at_utc is null)
{%- endmacro %}


{# The table, or a subquery in its shape: a copy in an earlier format lacks it or some columns until its next build. #}
{% macro departure_records(type) %}
    {% set has_table = type.key | map('lower') | reject('in', type.departure_columns) | list == [] %}
    {% if has_table and 'evidence' in type.departure_columns %}
        {{ return(type.departures) }}
    {% endif %}
    {% set fields = [] %}
    {% for name, portable in history_fields('departures').items() %}
        {% set nothing = own_text('null') if portable == 'text' else 'cast(null as ' ~ column_type(portable) ~ ')' %}
        {% do fields.append(name if has_table and name in type.departure_columns else nothing ~ ' as ' ~ name) %}
    {% endfor %}
    {{ return('(select ' ~ key_list(type) ~ ', ' ~ fields | join(', ') ~ ' from ' ~ (type.departures if has_table else type.table ~ ' where 1 = 0') ~ ')') }}
{% endmacro %}


{# Ends the open records of the rows of `relation`, as `ending`, where `condition` holds. `key` is the SQL of their key. #}
{% macro end_records(type, stamp, relation, condition='1 = 1', key=none, displaced_at='null') %}
    {%- set records = quote_name(type.departures.identifier) %}
    update {{ type.departures }}
    set ended_at_utc = {{ stamp }}, displaced_at_utc = {{ displaced_at }}
    from {{ relation }} as ending
    where {{ records }}.ended_at_utc is null and {{ condition }}
        {%- for column in key_columns(type) %}
        and {{ records }}.{{ column.sql }} = {{ key[loop.index0] if key else 'ending.' ~ column.sql }}
        {%- endfor %};
{% endmacro %}


{# Ends the records of the keys that are back in MES. #}
{% macro end_changed_records(build, stamp) %}
    {{ end_records(
        build.type, stamp, scratch('changes'),
        "ending.curator_departure is not null and ending.curator_action in ('insert', 'update', 'reuse', 'revive', 'return')",
        row_key(build, 'ending.'), "case when ending.curator_action = 'reuse' then " ~ stamp ~ ' end'
    ) }}
{% endmacro %}


{# A subquery: the rows of the scratch table `left` whose record does not have their verdict yet. #}
{% macro new_verdicts(type) -%}
    (
        select * from {{ judged(type, 'select * from ' ~ scratch('left')) }} as judged
        where curator_verdict <> coalesce(departure, '') or (successor_key is not null and coalesce(decided_by, '') <> 'key')
    )
{%- endmacro %}


{% macro record_verdicts(type, stamp) %}
    {%- set records, versions = quote_name(type.departures.identifier), quote_name(type.versions.identifier) %}
    {%- set facts = key_list(type) ~ ', departed_at_utc, delete_context, evidence, happened_at_utc, shape, successor_key, displaced_at_utc' %}
    update {{ type.departures }}
    set ended_at_utc = coalesce({{ records }}.ended_at_utc, {{ stamp }}), corrected_at_utc = {{ stamp }}
    from {{ new_verdicts(type) }} as judged
    where judged.departure is not null and {{ same_life(type, records, 'judged') }} and {{ is_standing(records) }};

    insert into {{ type.departures }} ({{ facts }}, departure, decided_by, recorded_at_utc, ended_at_utc)
    select
        {{ facts }}, curator_verdict, case when curator_rule not in ('delete', 'unknown') then curator_rule end,
        {{ stamp }}, case when displaced_at_utc is not null then {{ stamp }} end
    from {{ new_verdicts(type) }} as judged;

    {#- A row that was displaced before any poll saw it leave has only now been judged. #}
    update {{ type.versions }} set curator_departure = noted.departure
    from {{ type.departures }} as noted
    where noted.displaced_at_utc = {{ stamp }} and noted.corrected_at_utc is null
        and {{ versions }}.replaced_at_utc = {{ stamp }} and {{ same_key(type, versions, 'noted') }};
{% endmacro %}


{# Whether the row `curated` has its flag set. A table gains the flag only when its type opts in to deletes. #}
{% macro is_marked_deleted(type) %}
    {{ return('curated.is_deleted = ' ~ boolean_literal(true) if 'is_deleted' in type.columns else '1 = 0') }}
{% endmacro %}


{# Whether the flag of the row `curated` is not what its record `noted` says. #}
{% macro is_flag_wrong(type) -%}
    (({{ stops_counting('noted.departure') }} and not ({{ is_marked_deleted(type) }})) or (not {{ stops_counting('noted.departure') }} and {{ is_marked_deleted(type) }}))
{%- endmacro %}


{# Gives the rows of `left` the flags that their records call for. A deleted row keeps its values, so a wrong call can be undone. #}
{% macro set_flags(type, stamp, of_all_rows) %}
    {%- if 'is_deleted' in type.columns %}
    {%- set table, is_deleted = quote_name(type.table.identifier), stops_counting('wrong.departure') %}
    {%- set wrong -%}
        (
            select noted.* from {{ type.departures }} as noted
            inner join {{ type.table }} as curated on {{ same_key(type, 'curated', 'noted') }}
            where noted.ended_at_utc is null and {{ is_flag_wrong(type) }}{{ ' and ' ~ is_in_left(type, 'noted') if not of_all_rows }}
        ) as wrong
    {%- endset %}
    {{ keep_versions(type, stamp, 'inner join ' ~ wrong ~ ' on ' ~ same_key(type, 'wrong', 'curated'), "'deleted'") }}
    update {{ type.table }}
    set
        is_deleted = case when {{ is_deleted }} then {{ boolean_literal(true) }} else {{ boolean_literal(false) }} end,
        deleted_at_utc = case when {{ is_deleted }} then wrong.departed_at_utc end,
        delete_context = case when {{ is_deleted }} then wrong.delete_context end,
        curated_at_utc = {{ stamp }}
    from {{ wrong }}
    where {{ same_key(type, 'wrong', table) }};
    {%- endif %}
{% endmacro %}
