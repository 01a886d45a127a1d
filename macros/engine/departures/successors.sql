{#
    An edit of a key makes one key leave and another come. A row that MES no longer has, has a successor if a new row is for
    the same event. Where a new row is only like it, the shape is `twin`. A table of things, which has no event, has neither.
#}

{% macro may_have_successors(type) %}
    {{ return(type.is_bag or (type.deletes != 'log' and event_column(type, type.columns) and has_plain_key(type))) }}
{% endmacro %}


{# A query of the curated rows that have not changed since they were inserted. #}
{% macro arrived_rows(type) -%}
    select curated.* from {{ type.table }} as curated
    where not exists (select 1 from {{ type.versions }} as earlier where {{ same_key(type, 'earlier', 'curated') }} and earlier.replaced_at_utc = curated.curated_at_utc)
{%- endmacro %}


{# For each way in which the row `newer` can follow the row `curated`: (a join that an index serves, whether it is surely the same row). #}
{% macro successions(type) %}
    {# One new row cannot stand for several that have left. #}
    {% set as_many_came = 'count(*) over (partition by ' ~ key_list(type, 'newer.') ~ ') <= count(*) over (partition by ' ~ key_list(type, 'curated.') ~ ')' %}
    {% if type.is_bag %}{{ return([(happened_at(type, 'newer') ~ ' = ' ~ happened_at(type), as_many_came)]) }}{% endif %}
    {% set event, key, same, edits, others = event_column(type, type.columns), key_columns(type), [], [], [] %}
    {% for part in key %}
        {% do edits.append('case when newer.' ~ part.sql ~ ' = curated.' ~ part.sql ~ ' then 0 else 1 end') %}
        {% if part != event %}{% do same.append('newer.' ~ part.sql ~ ' = curated.' ~ part.sql) %}{% endif %}
    {% endfor %}
    {% for column in own_values(type, type.columns.values()) if column not in key %}{% do others.append(column) %}{% endfor %}
    {% set is_alike = 'not ' ~ rows_differ('newer', 'curated', others) if others else '1 = 0' %}
    {% set start, new_start = 'curated.' ~ event.sql, 'newer.' ~ event.sql %}
    {% set ways = [(new_start ~ ' = ' ~ start ~ ' and ' ~ (edits | join(' + ') ~ ' = 1' if event in key else is_alike), as_many_came)] %}
    {% if event not in key or not same %}{{ return(ways) }}{% endif %}

    {# The time itself may have been edited. No entity has one shift, or runs one job, twice at once. #}
    {% set end, is_same = type.columns.get(event.name | lower | replace('start', 'end')), same | join(' and ') %}
    {% set day_before, day_after = add_days(real_time(new_start), -1), add_days(real_time(new_start), 1) %}
    {% set is_near = same[0] ~ ' and ' ~ start ~ ' between ' ~ day_before ~ ' and ' ~ day_after %}
    {% if end == event or not holds_times(end) %}
        {{ return(ways + [(is_near, is_same ~ ' and ' ~ is_alike)]) }}
    {% endif %}
    {% set until, new_until = or_never('curated.' ~ end.sql), or_never('newer.' ~ end.sql) %}
    {{ return(ways + [
        (is_near, is_same ~ ' and ' ~ start ~ ' < ' ~ new_until ~ ' and ' ~ new_start ~ ' < ' ~ until),
        (is_same ~ ' and ' ~ until ~ ' = ' ~ new_until, is_real_time(until)),
    ]) }}
{% endmacro %}


{#
    A query of the key of each row that has left and that a new row follows, with its successor_key. That is null for a twin.
    The call's body gives the `from` and `where` that pair the rows `newer` and `curated` by one join of successions().
#}
{% macro successor_keys(type, with_twins) %}
    select {{ key_list(type) }}, min(successor_key) as successor_key
    from (
        {%- for joined, is_sure in successions(type) %}
        {{ 'union all' if not loop.first }}
        select {{ key_list(type, 'curated.') }}, case when {{ is_sure }} then {{ joined_key(type, 'newer') }} end as successor_key
        {{- caller(joined) }}
        {%- endfor %}
    ) as pairs
    {{ 'where successor_key is not null' if not with_twins }}
    group by {{ key_list(type) }}
{% endmacro %}


{# successor_keys() for the rows that this build has inserted and, if it `has_returns`, those that it has found back. #}
{% macro followed_rows(type, stamp, has_returns) %}
    {%- set new_rows %}
        {{ arrived_rows(type) }} and curated.curated_at_utc = {{ stamp }}
        {%- if has_returns %}
        union all
        select curated.* from {{ type.departures }} as noted
        inner join {{ type.table }} as curated on {{ same_key(type, 'curated', 'noted') }}
        where {{ stops_counting('noted.departure') }} and noted.decided_by = 'key' and noted.ended_at_utc = {{ stamp }}
        {%- endif %}
    {%- endset %}
    {%- call(joined) successor_keys(type, with_twins=not type.deletes) %}
        from ({{ new_rows }}) as newer
        inner join {{ type.table }} as curated on {{ joined }}
        {%- if type.is_bag %}
        where {{ is_in_left(type, 'curated') }}
        {%- else %}
        {#- A row can be missed before its new key is read. It is then missing or a twin, or the last build took it for purged. #}
        {{ join_record(type, 'curated') }}
        where (coalesce(noted.departure, 'missing') = 'missing' or (noted.departure = 'held' and noted.shape = 'twin') or (
            noted.decided_by in ('old_end', 'age', 'precedent', 'shape') and noted.recorded_at_utc >= (
                select curated_through_utc from {{ state_table('staging_write_status') }} where staging_type_id = {{ text_literal(type.name) }}
            )
        )) and not {{ is_in_mes(type) }}
        {%- endif %}
    {%- endcall %}
{% endmacro %}


{# Puts what the query `followed` has found in the scratch table `left`. #}
{% macro note_successors(type, stamp, followed) %}
    {{ create_scratch_table(scratch('followed'), followed) }}
    {{ add_to_left(
        type, stamp, departure_facts(type, 'sweep', stamp),
        'inner join ' ~ scratch('followed') ~ ' as followed on ' ~ same_key(type, 'followed', 'curated') ~ ' ' ~ join_record(type, 'curated')
            ~ ' where not ' ~ is_in_left(type, 'curated'),
        recorded='noted.departure'
    ) }}
    update {{ scratch('left') }}
    set successor_key = followed.successor_key, shape = case when followed.successor_key is null then 'twin' end
    from {{ scratch('followed') }} as followed
    where {{ same_key(type, 'followed', quote_name(scratch('left'))) }} and displaced_at_utc is null;
{% endmacro %}
