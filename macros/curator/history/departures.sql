{#
    <table>_departures. A record is open until its key is back in MES, or until another one corrects it.
    A key has at most one that is open. Its `departure` is one of:

        deleted   The curated row is flagged.
        purged    It stays live.
        missing   It left with no entry in a delete log, and is too young for the purge. It is not flagged.
        held      It looks like a purge, or an accident, and stays live until an operator decides.

    `decided_by` is context, age, model or operator. It is null where nothing had to be weighed.
#}

{# Joins the row `alias` to its open record, as `noted`. A copy from format 1 has none until its next build. #}
{% macro join_record(type, alias) -%}
    left join {{ departure_records(type) }} as noted on {{ same_key(type, 'noted', alias) }} and noted.ended_at_utc is null
{%- endmacro %}


{# Whether the row `curated` has no open record. Not a left join: inside `exists`, DuckDB 2.0 gets that wrong for an empty table. #}
{% macro has_no_record(type) -%}
    not exists (select 1 from {{ departure_records(type) }} as known where {{ same_key(type, 'known', 'curated') }} and known.ended_at_utc is null)
{%- endmacro %}


{% macro departure_records(type) %}
    {% if type.key | map('lower') | reject('in', type.departure_columns) | list == [] %}
        {{ return(type.departures) }}
    {% endif %}
    {% set fields = [] %}
    {% for name, portable in history_fields('departures').items() %}
        {% do fields.append((own_text('null') if portable == 'text' else 'cast(null as ' ~ column_type(portable) ~ ')') ~ ' as ' ~ name) %}
    {% endfor %}
    {{ return('(select ' ~ key_list(type) ~ ', ' ~ fields | join(', ') ~ ' from ' ~ type.table ~ ' where 1 = 0)') }}
{% endmacro %}


{# `rows` is a query of the key's columns, departed_at_utc, departure, delete_context and decided_by. #}
{% macro add_records(type, stamp, rows) %}
    insert into {{ type.departures }} ({{ key_list(type) }}, departed_at_utc, departure, delete_context, decided_by, recorded_at_utc)
    select added.*, {{ stamp }} from ({{ rows }}) as added;
{% endmacro %}


{# Ends the open records of the rows of `relation`, as `ending`, where `condition` holds. `key` is the SQL of their key. #}
{% macro end_records(type, stamp, relation, condition='1 = 1', key=none) %}
    {%- set records = quote_name(type.departures.identifier) %}
    update {{ type.departures }}
    set ended_at_utc = {{ stamp }}
    from {{ relation }} as ending
    where {{ records }}.ended_at_utc is null and {{ condition }}
        {%- for column in key_columns(type) %}
        and {{ records }}.{{ column.sql }} = {{ key[loop.index0] if key else 'ending.' ~ column.sql }}
        {%- endfor %};
{% endmacro %}


{# Records the verdicts of the scratch table `changes`. #}
{% macro record_verdicts(build, stamp) %}
    {%- set type = build.type %}
    {%- set event, last_edit = event_time(type, 'curated.'), curated_stamp(type) %}
    {%- set deleting = "changes.curator_action in ('" ~ deleting_actions(type) | join("', '") ~ "')" %}
    {%- set rows %}
        select
            {{ key_list(type, 'curated.') }},
            changes.deleted_at_utc as departed_at_utc,
            case when {{ deleting }} then 'deleted' when changes.curator_action = 'unlogged' then 'missing' else 'purged' end as departure,
            changes.delete_context,
            case
                when {{ deleting }} then {{ "'operator'" if accepts_deletes(type) else 'null' }}
                when changes.curator_action = 'unlogged' then null
                when {{ is_purge_context(type, 'changes.delete_context') }} then 'context'
                when {{ is_purge_age(type, build.window.now, event, last_edit, 'changes.deleted_at_utc') }} then 'age'
                else 'model'
            end as decided_by
        from {{ scratch('changes') }} as changes
        inner join {{ type.table }} as curated on {{ is_row_of_change(build) }}
        where {{ is_new_verdict(type, 'changes') }}
            and ({{ deleting }} or not ({{ is_still_in_mes(build) }}))
    {%- endset %}
    {{ add_records(type, stamp, rows) }}
{% endmacro %}


{# Whether a row of `changes` is a verdict that its key's record does not have yet. #}
{% macro is_new_verdict(type, alias) -%}
    ({{ alias }}.curator_action in ('{{ (deleting_actions(type) + ['restore', 'purge']) | join("', '") }}')
        or ({{ alias }}.curator_action = 'unlogged' and coalesce({{ alias }}.curator_departure, '') <> 'missing'))
{%- endmacro %}


{# Ends the records of the keys that are back in MES, or that have a new verdict. #}
{% macro end_changed_records(build, stamp) %}
    {{ end_records(
        build.type, stamp, scratch('changes'),
        "ending.curator_departure is not null and (ending.curator_action in ('insert', 'update', 'reuse', 'revive', 'return') or "
            ~ is_new_verdict(build.type, 'ending') ~ ')',
        row_key(build, 'ending.')
    ) }}
{% endmacro %}


{#
    A table from format 1 gets a record for each row that is flagged, and for each purge that the delete log still
    has. Its curated rows are not changed.
#}
{% macro record_earlier_departures(build) %}
    {%- set type, stamp = build.type, timestamp_literal(build.stamp) %}
    {{ index_history(build, 'departures') }}
    {%- if 'is_deleted' in type.columns %}
    {%- set flagged %}
        select {{ key_list(type, 'curated.') }}, curated.deleted_at_utc, 'deleted' as departure, curated.delete_context,
            cast(null as varchar(10)) as decided_by
        from {{ type.table }} as curated
        where {{ is_marked_deleted(type) }} and {{ has_no_record(type) }}
    {%- endset %}
    {{ add_records(type, stamp, flagged) }}
    {%- endif %}
    {%- if type.deletes == 'log' %}
    {%- set purged %}
        select
            {{ key_list(type, 'departed.') }}, departed.deleted_at_utc, 'purged' as departure, departed.delete_context,
            case when {{ is_purge_context(type, 'departed.delete_context') }} then 'context' else 'age' end as decided_by
        from ({{ logged_keys(type, timestamp_literal(modules.datetime.datetime.min), build.window.now) }}) as departed
        where departed.curator_recorded is null and {{ is_purge(type, build.window.now) }} = 1
            and not exists (select 1 from {{ type.source }} as mes where {{ mes_has_key(type, 'departed.') }})
    {%- endset %}
    {{ add_records(type, stamp, purged) }}
    {%- endif %}
{% endmacro %}


{# Whether live() passes over the row `alias` of a type whose deletes are not curated: now, or at the literal `time`. #}
{% macro is_passed_over(table, key, alias, time=none) -%}
    exists (
        select 1 from {{ history_tables(table).departures }} as noted
        where noted.departure = 'missing'
            {%- for column in key %} and noted.{{ column.sql }} = {{ alias }}.{{ column.sql }}{% endfor %}
            and {{ 'noted.recorded_at_utc <= ' ~ time ~ ' and (noted.ended_at_utc is null or noted.ended_at_utc > ' ~ time ~ ')' if time else 'noted.ended_at_utc is null' }}
    )
{%- endmacro %}
