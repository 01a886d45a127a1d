{# What `curator deletes` shows. It takes no lock and writes nothing. #}

{# For each of the types `names` that has a table: its rows in doubt and, `with_decisions`, what operators have decided. #}
{% macro list_deletes(names, with_decisions) %}
    {% set types, listed = described_types() | selectattr('name', 'in', names) | list, [] %}
    {% for type in read_types(types, ['table', 'departures'], session_settings(curator_settings())) %}
        {% if type.columns and type.departure_columns %}
            {% set groups = record_groups(type, is_in_doubt(type, 'noted.departure')) %}
            {% do listed.append(dict(groups, type=type.name, **(past_decisions(type) if with_decisions else {}))) %}
        {% endif %}
    {% endfor %}
    {% do answer_runner(listed) %}
{% endmacro %}


{# How many `rows` have a standing record `noted` for which `condition` holds, and their largest `groups` by verdict and context. #}
{% macro record_groups(type, condition) %}
    {% set group = 'over (partition by departure, shape, delete_context' %}
    {% set sql %}
        select
            curator_group, departure, shape, delete_context, curator_total, curator_rows, curator_youngest, curator_oldest,
            curator_first, curator_last, curator_place, {{ key_list(type) }}
        from (
            select dense_rank() over (order by curator_rows desc, departure, shape, delete_context) as curator_group, counted.*
            from (
                select
                    departure, shape, delete_context, count(*) over () as curator_total, count(*) {{ group }}) as curator_rows,
                    min({{ age_in_days('noted') }}) {{ group }}) as curator_youngest, max({{ age_in_days('noted') }}) {{ group }}) as curator_oldest,
                    min(departed_at_utc) {{ group }}) as curator_first, max(departed_at_utc) {{ group }}) as curator_last,
                    row_number() {{ group }} order by {{ key_list(type) }}) as curator_place, {{ key_list(type) }}
                from {{ departure_records(type) }} as noted
                where {{ is_standing('noted') }} and {{ condition }}
            ) as counted
            where curator_place <= 5
        ) as sampled
        where curator_group <= 20
        order by curator_group, curator_place
    {% endset %}
    {% set rows, groups = query_rows(sql), [] %}
    {% for row in rows %}
        {% set departure, shape, text, total, count, youngest, oldest, first, last, place = (row | list)[1:11] %}
        {% if place == 1 %}
            {% do groups.append({
                'verdict': departure, 'shape': shape, 'is_braked': departure == 'held' and shape == 'accident',
                'context': shown_context(text), 'rows': count | int, 'sample': [],
                'youngest_days': none if youngest is none else youngest | float | round(1),
                'oldest_days': none if oldest is none else oldest | float | round(1),
                'first_left_at_utc': first.isoformat() if first else none, 'last_left_at_utc': last.isoformat() if last else none,
            }) %}
        {% endif %}
        {% do groups[-1].sample.append((row | list)[11:] | join('/')) %}
    {% endfor %}
    {{ return({'rows': rows[0][4] | int if rows else 0, 'groups': groups}) }}
{% endmacro %}


{# The last `decisions` that still stand, newest first, the `precedents` that builds follow, and how many rows have `followed` one. #}
{% macro past_decisions(type) %}
    {% set records, decisions = departure_records(type) ~ ' as noted where ' ~ is_standing('noted'), [] %}
    {% set sql %}
        select recorded_at_utc, departure, min(delete_context) as delete_context, count(*) as row_count
        from {{ records }} and {{ is_decision() }}
        group by recorded_at_utc, departure
        order by recorded_at_utc desc offset 0 rows fetch next 10 rows only
    {% endset %}
    {% for at, departure, text, count in query_rows(sql) %}
        {% do decisions.append({'decided_at_utc': at.isoformat(), 'verdict': departure, 'context': shown_context(text), 'rows': count | int}) %}
    {% endfor %}
    {{ return({
        'decisions': decisions, 'precedents': shown_precedents(read_build(type).status.precedents),
        'followed': count_rows(records ~ " and decided_by = 'precedent'"),
    }) }}
{% endmacro %}


{% macro shown_context(text) %}
    {{ return(text if text and text != missing_context() else none) }}
{% endmacro %}


{# `days` is none where only rows at the old end of the table can follow. #}
{% macro shown_precedents(precedents) %}
    {% set shown = [] %}
    {% for precedent in precedents %}
        {% do shown.append({'context': shown_context(precedent.context), 'days': precedent.days if precedent.days >= purge_ages().usual else none}) %}
    {% endfor %}
    {{ return(shown) }}
{% endmacro %}
