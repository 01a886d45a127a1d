{# What an operator is told of the rows that have left MES. #}

{# Whether the row of a record counts in the marts only because nobody knows better. #}
{% macro is_in_doubt(type, departure) -%}
    {{ departure }} in ('held'{{ ", 'missing'" if type.deletes }})
{%- endmacro %}


{#
    A query of one row, for judge_departures(). `noted` are the records that change live() where no flag shows it.
    `young` are the rows that a context calls purged, though older ones stay.
#}
{% macro departure_counts(type, stamp) %}
    {%- set written = '(select count(*) from ' ~ type.table ~ ' as curated where curated_at_utc = ' ~ stamp ~ ' and ' %}
    select
        {{ written }}{{ is_marked_deleted(type) }}) as deleted,
        {{ written }}not ({{ is_marked_deleted(type) }}) and not {{ has_no_record(type) }}) as restored,
        (
            select count(*) from {{ type.departures }}
            where {{ 'displaced_at_utc is not null' if type.deletes else '(displaced_at_utc is not null or ' ~ stops_counting('departure') ~ ')' }}
                and {{ stamp }} in (recorded_at_utc, ended_at_utc)
        ) as noted,
        (
            select count(*) from {{ type.departures }}
            where displaced_at_utc = {{ stamp }} and corrected_at_utc is null and not {{ stops_counting('departure') }}
        ) as reused,
        in_doubt, braked, missing,
        case when young > 0 and exists (
            select 1 from {{ type.table }} as curated
            where {{ is_older_than(happened_at(type), purge_ages().usual, stamp) }} and {{ has_no_record(type) }}
        ) then young else 0 end as young
    from (
        select
            count(case when {{ is_in_doubt(type, 'curator_verdict') }} then 1 end) as in_doubt,
            count(case when curator_verdict = 'held' and shape = 'accident' then 1 end) as braked,
            count(case when curator_verdict = 'missing' and displaced_at_utc is null then 1 end) as missing,
            count(case when curator_rule = 'context' and not {{ is_older_than('happened_at_utc', purge_ages().least, 'departed_at_utc') }} then 1 end) as young
        from {{ new_verdicts(type) }} as judged
    ) as counted
{% endmacro %}


{# The `rows` whose standing record meets `condition`, and a `sample` of their keys. #}
{% macro recorded_keys(type, condition) %}
    {% set sql %}
        select row_count, {{ key_list(type) }}
        from (
            select {{ key_list(type) }}, count(*) over () as row_count, row_number() over (order by {{ key_list(type) }}) as curator_place
            from {{ departure_records(type) }} as noted
            where {{ is_standing('noted') }} and {{ condition }}
        ) as recorded
        where curator_place <= 5
        order by curator_place
    {% endset %}
    {% set rows, keys = query_rows(sql), [] %}
    {% for row in rows %}{% do keys.append((row | list)[1:] | join('/')) %}{% endfor %}
    {{ return({'rows': rows[0][0] | int if rows else 0, 'sample': keys}) }}
{% endmacro %}


{% macro keys_in_words(found) %}
    {{ return(found.sample | join(', ') ~ (', ...' if found.rows > found.sample | length else '')) }}
{% endmacro %}


{# Which rows are in doubt and how to decide, or none. #}
{% macro doubt_advice(type) %}
    {% set sql %}
        select departure, shape, delete_context, count(*) as row_count
        from {{ type.departures }} as noted
        where {{ is_in_doubt(type, 'departure') }} and {{ is_standing('noted') }}
        group by departure, shape, delete_context
        order by 4 desc, 3
    {% endset %}
    {% set groups, sentences = query_rows(sql), [] %}
    {% for departure, shape, what in (
        ('held', 'purge', 'They look like a purge.'),
        ('held', 'accident', 'The brake has stopped them, since they are most of the table, as when it is emptied or restored.'),
        ('held', 'twin', 'MES has gained a row that is much like each, so its key may have been edited, and both count.'),
        ('missing', none, 'No delete log tells of them, as after a truncate or a restore.'),
    ) %}
        {% set rows, contexts = groups | selectattr(0, 'eq', departure) | selectattr(1, 'eq', shape) | list, [] %}
        {% for row in rows if row[2] != missing_context() %}{% do contexts.append('no context' if row[2] is none else "the context '" ~ row[2] ~ "'") %}{% endfor %}
        {% if rows %}
            {% set found = recorded_keys(type, "departure = '" ~ departure ~ ("' and shape = '" ~ shape if shape else '') ~ "'") %}
            {% do sentences.append(
                counted(found.rows, 'row has', 'rows have') ~ ' left MES' ~ (' with ' ~ contexts[:3] | join(' or ') if contexts else '')
                ~ (' or others' if contexts[3:] else '') ~ ' (keys ' ~ keys_in_words(found) ~ '). ' ~ what
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(sentences | join(' ') ~ ' They are held, and the marts still count them. ' ~ how_to_decide(type) if sentences else none) }}
{% endmacro %}


{% macro how_to_decide(type) %}
    {{ return('Decide with `curator deletes ' ~ type.name ~ ' --as purge` or `curator deletes ' ~ type.name ~ ' --as delete`.') }}
{% endmacro %}


{# `found` is what judge_departures() gives. #}
{% macro departure_warnings(build, found, advice) %}
    {% set type, warnings = build.type, [advice] if found.in_doubt else [] %}
    {% if found.reused %}
        {% set keys = keys_in_words(recorded_keys(type, 'displaced_at_utc = ' ~ timestamp_literal(build.stamp) ~ ' and not ' ~ stops_counting('departure'))) %}
        {% do warnings.insert(0, 'MES has reused ' ~ counted(found.reused, 'key of a row', 'keys of rows') ~ ' that had been purged or lost: '
            ~ keys ~ '. The earlier rows still count. `curator history ' ~ type.name ~ ' KEY` shows them.') %}
    {% endif %}
    {% if found.missing and not type.deletes %}
        {% do warnings.append(counted(found.missing, 'row has', 'rows have') ~ " left MES. This type's deletes are not curated, so such rows still count.") %}
    {% endif %}
    {% if found.young %}
        {% do warnings.append(
            'purge_context has matched the delete of ' ~ counted(found.young, 'row', 'rows') ~ ' from the last two days, while MES keeps older ones. '
            ~ 'They count as purged. `curator doctor` lists the contexts.'
        ) %}
    {% endif %}
    {{ return(warnings) }}
{% endmacro %}
