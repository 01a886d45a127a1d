{#
    Without purge_age_days, an old row that leaves a type whose deletes are not curated is taken for purged. But not
    if it has a successor: a row for the same event that is new since the last sweep, and whose key differs in one
    part. Then the key was edited.
#}

{# Whether there is any row that could be a successor. There hardly ever is, but for the rows that a load brings. #}
{% macro may_have_successors(build) %}
    {% set type = build.type %}
    {% if type.deletes or build.load or type.purge_age_days or not build.status.swept or not event_column(type, type.columns) %}
        {{ return(false) }}
    {% endif %}
    {{ return(query_rows('select count(*) as row_count from (' ~ new_rows_of_old_events(build) ~ ') as newer')[0][0] > 0) }}
{% endmacro %}


{% macro new_rows_of_old_events(build) %}
    {%- set type, swept = build.type, timestamp_literal(build.status.swept) %}
    {%- set event = event_time(type, 'curated.') %}
    select {{ key_list(type, 'curated.') }}, {{ event }} as curator_event_at, curated.curated_at_utc
    from {{ type.table }} as curated
    where curated.curated_at_utc > {{ swept }}
        and {{ event }} < {{ timestamp_literal(build.window.now - modules.datetime.timedelta(days=age_limits().recent)) }}
        and not exists (select 1 from {{ type.versions }} as earlier where {{ same_key(type, 'earlier', 'curated') }} and earlier.curated_at_utc <= {{ swept }})
{% endmacro %}


{# Gives the verdict `missing` to each row of the scratch table of that name that has a successor. #}
{% macro mark_succeeded_rows(build) %}
    {%- set type, event = build.type, event_time(build.type, 'curated.') %}
    {%- set key, time = key_columns(type) | map(attribute='sql') | list, event_column(type, type.columns).sql %}
    {%- set edits, same_parts = [], [] %}
    {%- for part in key %}
        {%- do edits.append('case when newer.' ~ part ~ ' = curated.' ~ part ~ ' then 0 else 1 end') %}
        {%- if part != time %}{% do same_parts.append('newer.' ~ part ~ ' = curated.' ~ part) %}{% endif %}
    {%- endfor %}
    {%- set matches = ['newer.curator_event_at = ' ~ event ~ ' and ' ~ edits | join(' + ') ~ ' = 1'] %}
    {%- if time in key and same_parts %}
        {#- The time is the part that was edited. Rows that are an hour apart are the usual neighbours in a table by hours. #}
        {%- do matches.append(same_parts | join(' and ') ~ ' and abs(' ~ seconds_between(event, 'newer.curator_event_at') ~ ') < 3600') %}
    {%- endif %}
    {%- for match in matches %}
    update {{ scratch('missing') }}
    set curator_verdict = 'missing'
    where curator_verdict is null and curator_recorded is null and exists (
        select 1 from {{ type.table }} as curated
        inner join ({{ new_rows_of_old_events(build) }}) as newer on {{ match }} and newer.curated_at_utc > curated.curated_at_utc
        where {{ same_key(type, 'curated', quote_name(scratch('missing'))) }}
    );
    {%- endfor %}
{% endmacro %}
