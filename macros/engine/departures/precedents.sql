{#
    An operator's decision that rows were purged is a *precedent* for the type's later rows. Real deletes can have the
    same context, so a precedent also has the age in `days` from which it holds: a tenth under that of its youngest row.
#}

{# The newest precedents that the records `noted` give for which `condition` holds. Each has a `context` and `days`. #}
{% macro precedents_of(type, condition) %}
    {% set age, precedents = age_in_days('noted'), [] %}
    {% set sql %}
        select delete_context, youngest
        from (
            select
                min(noted.delete_context) as delete_context, min({{ age }}) as youngest,
                row_number() over (order by max(noted.recorded_at_utc) desc, count(*) desc) as place
            from {{ departure_records(type) }} as noted
            where {{ may_set_precedent('noted') }} and {{ condition }}
            group by lower({{ cohort_of('noted.delete_context') }})
            having max({{ age }}) > {{ purge_ages().least }}
        ) as cohorts
        where place <= 20
        order by place
    {% endset %}
    {% for text, youngest in (query_rows(sql) if type.purge_by_age and type.deletes else []) %}
        {% do precedents.append({'context': text, 'days': precedent_days(youngest)}) %}
    {% endfor %}
    {{ return(precedents) }}
{% endmacro %}


{% macro may_set_precedent(record) -%}
    {{ is_standing(record) }} and {{ record }}.shape in ('purge', 'accident') and {{ record }}.evidence <> 'sweep'
{%- endmacro %}


{% macro precedent_days(youngest) %}
    {{ return([0.9 * youngest | float, 0] | max | round(1)) }}
{% endmacro %}


{#
    Those of the decisions that stand. A record from a lake has no context, so it cannot give its precedent again. So each
    precedent lists the days of its `decisions`. In one of the `stored` that came from a lake, each stands while the record does whose age it has.
#}
{% macro standing_precedents(type, stored) %}
    {% set is_decided, age, restored = "noted.departure = 'purged' and noted.decided_by = 'operator'", age_in_days('noted'), [] %}
    {% for precedent in stored if precedent.get('hashes') %}
        {% set standing = [] %}
        {% for days in precedent.get('decisions') or [precedent.days] if count_rows(
            type.departures ~ ' as noted where ' ~ is_standing('noted') ~ ' and ' ~ is_decided ~ ' and noted.delete_context is null and '
            ~ ('0.9 * ' ~ age ~ ' <= ' ~ (days + 0.06)) ~ (' and 0.9 * ' ~ age ~ ' >= ' ~ (days - 0.06) if days else '')
        ) %}
            {% do standing.append(days) %}
        {% endfor %}
        {% if standing %}{% do restored.append(dict(precedent, days=standing | min, decisions=standing)) %}{% endif %}
    {% endfor %}
    {% set own = [] %}
    {% for precedent in precedents_of(type, is_decided) if precedent.context is not none or precedent.days not in restored | map(attribute='days') | list %}
        {% set decisions = [] %}
        {% set sql %}
            select min({{ age }}) as youngest
            from {{ departure_records(type) }} as noted
            where {{ may_set_precedent('noted') }} and {{ is_decided }} and {{ has_context_of(precedent, 'noted') }}
            group by noted.recorded_at_utc
            having min({{ age }}) is not null
        {% endset %}
        {% for row in query_rows(sql) %}{% do decisions.append(precedent_days(row[0])) %}{% endfor %}
        {% do own.append(dict(precedent, decisions=decisions | unique | sort)) %}
    {% endfor %}
    {{ return(own + restored) }}
{% endmacro %}


{# How old the row of a record was when it left MES. #}
{% macro age_in_days(record) -%}
    {{ seconds_between(record ~ '.happened_at_utc', real_time(record ~ '.departed_at_utc')) }} / 86400.0
{%- endmacro %}


{# One that was restored from a lake has only salted `hashes` of its context. #}
{% macro has_context_of(precedent, record) -%}
    {%- if precedent.get('hashes') %}{{ return(is_erased(cohort_of(record ~ '.delete_context'), precedent.hashes)) }}{% endif -%}
    lower({{ cohort_of(record ~ '.delete_context') }}) = lower({{ cohort_of(text_literal(precedent.context or '')) }})
{%- endmacro %}


{# Whether the record has a precedent's context and age. An age under the usual one of a purge does not tell it from a delete. #}
{% macro is_like_precedent(precedents, record) -%}
    (
        {%- for precedent in precedents if precedent.days >= purge_ages().usual %}
        ({{ has_context_of(precedent, record) }} and {{ is_older_than(record ~ '.happened_at_utc', precedent.days, record ~ '.departed_at_utc') }}) or
        {%- endfor %}
        1 = 0
    )
{%- endmacro %}


{#
    Gives the shape `known` to the rows of the scratch table `left` that follow a precedent. If find_purges() `has_run`, a
    younger row follows too where it goes on from the last purge: MES keeps no row between the two, and does keep a later one.
#}
{% macro follow_precedents(type, stamp, precedents, has_run) %}
    {%- set left, usual = quote_name(scratch('left')), purge_ages().usual %}
    {%- if precedents %}
    update {{ scratch('left') }} set shape = 'known' where curator_may_be_purge = 1 and {{ is_like_precedent(precedents, left) }};
    {%- endif %}
    {%- if precedents and has_run %}
    update {{ scratch('left') }} set shape = 'known'
    where curator_may_be_purge = 1 and shape = 'purge'
        and (
            {%- for precedent in precedents %}
            ({{ has_context_of(precedent, left) }} and {{ is_older_than('happened_at_utc', [precedent.days, usual] | min, 'departed_at_utc') }}) or
            {%- endfor %}
            1 = 0
        )
        and happened_at_utc <= (
            select min({{ happened_at(type) }}) from {{ kept_rows(type) }} and {{ happened_at(type) }} > coalesce((
                select max(noted.happened_at_utc) from {{ type.departures }} as noted
                where noted.departure = 'purged' and {{ is_standing('noted') }} and {{ is_older_than('noted.happened_at_utc', usual, stamp) }}
            ), {{ earliest_time() }})
        );
    {%- endif %}
{% endmacro %}
