{#
    A window is the stretch of time whose edits a build reads from MES. Each kind has a name:

        lookback     From the mark, less lookback_minutes. Nearly every build has this one.
        sweep        From the mark, less sweep_lookback_hours, once in sweep_minutes.
        whole        All of MES, since the type has no change column or no key.
        first_load   All of MES, since the type has no table.
        reload       All of MES, since the mark is missing: an operator or a new source has cleared it.
        restore      All of MES, since the table lacks rows that were written to it.
        verify       All of MES, for `curator verify`.
        audit        One range of keys, whenever they were edited: see audit/progress.sql.

    The four from first_load on are loads, and so is any window from a mark that was set back or is over an hour old. A load
    that has many rows goes in batches: see load/steps.sql. `goes_on` asks for the next step of one that is under way.
#}
{% macro choose_window(type, status, goes_on=false) %}
    {# The earlier of the two marks. One that is ahead of the clock would hide rows, so it counts as now. #}
    {% set polled = status.through if is_loading(type, status) else status.polled %}
    {% set mark = [polled, status.through, status.now] | min if polled and status.through and polled.year > 1900 else none %}
    {% set lookback = minutes_before(mark, type.settings.lookback_minutes) if mark else none %}
    {% set is_restored, is_verify = lacks_last_write(status.written, status.newest), runner_request().verify %}
    {% set takes_step = goes_on and is_loading(type, status) and not is_restored %}
    {% set loaded = load_window(type, status, is_verify) if takes_step else none %}

    {# A load has batches left. #}
    {% if takes_step and not status.load.is_read %}{{ return(dict(loaded, part='batch', is_long=true, is_sweep=false)) }}{% endif %}

    {# It has read them all, and catches up with what MES did meanwhile. #}
    {% if takes_step and mark %}{{ return(closing_window(window_from_mark(type, status, mark), loaded)) }}{% endif %}

    {# An audit goes on only while no load is called for. It leaves the delete log's older entries to audit/steps.sql. #}
    {% if goes_on == 'audit' and status.audit and mark and not (status.load or is_restored or status.polled < status.through) %}
        {{ return(dict(window_from('audit', none, lookback, type, status.now), part='batch', is_sweep=false, judged_since=lookback)) }}
    {% endif %}

    {# `curator verify` compares everything. #}
    {% if is_verify %}{{ return(window_from('verify', none, lookback, type, status.now, true)) }}{% endif %}

    {# Nothing says how far the type has been read. #}
    {% if not mark %}{{ return(window_from('reload' if type.columns else 'first_load', none, none, type, status.now, true)) }}{% endif %}

    {# The mark is ahead of the table. #}
    {% if is_restored %}{{ return(window_from('restore', none, lookback, type, status.now, true)) }}{% endif %}

    {{ return(window_from_mark(type, status, mark)) }}
{% endmacro %}


{% macro window_from_mark(type, status, mark) %}
    {% set settings, now = type.settings, status.now %}
    {% set lookback = minutes_before(mark, settings.lookback_minutes) %}
    {% set starts = [lookback, minutes_before(mark, settings.sweep_lookback_hours * 60)] if status.is_sweep_due else [lookback] %}
    {% if status.newest and not status.written and status.newest.year > 1900 %}
        {# An earlier release recorded no write, so the table may be a backup that is as old as its newest row. #}
        {% do starts.append(minutes_before(status.newest, settings.lookback_minutes)) %}
    {% endif %}
    {% set kind, since = ('whole', none) if type.is_whole else ('sweep' if status.is_sweep_due else 'lookback', starts | min) %}

    {# The recent edits, between two batches of a load. #}
    {% if is_loading(type, status) %}{{ return(window_from(kind, since, lookback, type, now)) }}{% endif %}

    {# A load was interrupted by a mark that was set back. The new one takes over what it had left to read. #}
    {% if status.load and since and status.load.since %}
        {{ return(window_from(kind, [since, stored_time(status.load.since)] | min, lookback, type, now, true)) }}
    {% endif %}
    {% if status.load %}{{ return(window_from('reload', none, lookback, type, now, true)) }}{% endif %}

    {% set is_load = status.polled < status.through or (mark < minutes_before(now, 60) and not type.is_whole) %}
    {{ return(window_from(kind, since, lookback, type, now, is_load)) }}
{% endmacro %}


{# A load has begun, and no operator has since cleared the mark or set it further back. #}
{% macro is_loading(type, status) %}
    {% set before = stored_time(status.load.polled) if status.load else none %}
    {% set is_set_back = before and (status.polled is none or status.polled < before) %}
    {{ return(status.load and type.columns and status.through and not is_set_back) }}
{% endmacro %}


{% macro minutes_before(time, minutes) %}
    {{ return(time - modules.datetime.timedelta(minutes=minutes)) }}
{% endmacro %}


{# In SQL, of a row of staging_write_status: 1 if a sweep is due, else 0. Builds and the runner's scan both ask it. #}
{% macro sweep_is_due(type, now) -%}
    case when {{ is_in_period('last_swept_at_utc', type.settings.sweep_minutes * 60, type, now) }} then 0 else 1 end
{%- endmacro %}


{#
    In SQL: whether so many `seconds` have yet to pass since `last`. Each type's hour is up to 49 s short, by its name.
    Otherwise types that were swept together would stay together, and hold up one cycle of a short interval in every hour.
#}
{% macro is_in_period(last, seconds, type, now) -%}
    {%- set early = local_md5(type.name)[:6] | int(base=16) % 50 * ([seconds, 3600] | min) // 3600 -%}
    {{ last }} <= {{ now }} and {{ seconds_between(last, now) }} < {{ seconds - early }}
{%- endmacro %}


{# In SQL, of that row: whether the next window is a lookback from curated_through_utc. The scan answers for no other. #}
{% macro is_lookback_next(type) -%}
    curated_through_utc <= last_mes_polled_at_utc and last_mes_polled_at_utc <= {{ utc_now() }} and {{ sweep_is_due(type, utc_now()) }} = 0
{%- endmacro %}


{# In SQL: where a lookback from `mark` starts. It is rounded to a whole minute earlier, as SQL Server adds no fraction. #}
{% macro lookback_from(settings, mark) %}
    {{ return(add_minutes(mark, -(settings.lookback_minutes | round(0, 'ceil') | int))) }}
{% endmacro %}


{#
    `since` is where the window starts, and `lookback` where a lookback window would. None is the beginning
    of time. Both are in UTC, and the fields that end in _local are on the change column's clock.
    A window `is_long` past two days, which is more than a sweep's by default. Its rows may be most of MES.

    judged_since, judges_all   as `since` and `reads_all`, for the rows that have left MES
    is_sweep                   it also looks for rows that have left with no word, and trims versions
    part                       which step of a load it is: batch, closing, or none
#}
{% macro window_from(kind, since, lookback, type, now, is_load=false) %}
    {% set beginning = modules.datetime.datetime.min %}
    {{ return({
        'kind': kind,
        'now': now,
        'reads_all': since is none,
        'is_long': since is none or now - since > modules.datetime.timedelta(days=2),
        'is_load': is_load,
        'is_sweep': kind != 'lookback',
        'part': none,
        'since': since or beginning,
        'since_local': earliest_stamp(type, since) if since else stamp_range(type)[0],
        'judged_since': since or beginning,
        'judges_all': since is none,
        'lookback': lookback or beginning,
        'lookback_local': earliest_stamp(type, lookback) if lookback else stamp_range(type)[0],
    }) }}
{% endmacro %}


{# The literal that watermark() gives. #}
{% macro window_start(window) %}
    {{ return(earliest_time() if window.reads_all else timestamp_literal(window.since_local)) }}
{% endmacro %}


{% macro window_in_words(window) %}
    {{ return(('a batch of ' if window.part == 'batch' else '') ~ 'the ' ~ window.kind ~ ' window, ' ~ (
        'which is all of MES' if window.reads_all else 'from ' ~ window.since.isoformat(' ', 'seconds') ~ ' UTC'
    )) }}
{% endmacro %}
