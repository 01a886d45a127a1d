{#
    A window is the stretch of time whose edits a build reads from MES. Each kind has a name:

        lookback     From the mark, less lookback_minutes. Nearly every build has this one.
        sweep        From the mark, less sweep_lookback_hours, once in sweep_minutes.
        whole        All of MES, since the type has no change column or no key.
        first_load   All of MES, since the type has no table.
        reload       All of MES, since the mark is missing: an operator or a new source has cleared it.
        restore      All of MES, since the table lacks rows that were written to it.
        verify       All of MES, for `curator verify`.

    The last four are loads, and so is any window from a mark that was set back or is over an hour old. A load
    that has many rows goes in batches: see load/steps.sql. `goes_on` asks for the next step of one that is under way.

    The runner's scan reads the lookback window too. A test holds schedule.scan_start() equal to this.
#}
{% macro choose_window(type, status, goes_on=false) %}
    {% set settings, minute, load = type.settings, modules.datetime.timedelta(minutes=1), status.load %}
    {% set is_loading = load and type.columns and status.through and not is_set_back_again(status) %}
    {% set polled = status.through if is_loading else status.polled %}
    {% set has_mark = polled and status.through and polled.year > 1900 %}
    {# The mark is the earlier of the two. One that is ahead of the clock would hide rows, so it counts as now. #}
    {% set mark = [polled, status.through, status.now] | min if has_mark else none %}
    {% set lookback = mark - settings.lookback_minutes * minute if has_mark else none %}
    {% set is_restored, is_verify = lacks_last_write(status.written, status.newest), runner_request().verify %}
    {% set takes_step = goes_on and is_loading and not is_restored %}

    {% if takes_step and not load.is_read %}
        {{ return(batch_window(type, status, is_verify)) }}
    {% elif is_verify and not takes_step %}
        {{ return(window_from('verify', none, lookback, type, status.now, true)) }}
    {% elif not has_mark %}
        {{ return(window_from('reload' if type.columns else 'first_load', none, lookback, type, status.now, true)) }}
    {% elif is_restored %}
        {{ return(window_from('restore', none, lookback, type, status.now, true)) }}
    {% endif %}

    {% set is_sweep_due = not status.swept or status.swept > status.now or status.now - status.swept >= settings.sweep_minutes * minute %}
    {% set starts = [lookback, mark - settings.sweep_lookback_hours * 60 * minute] if is_sweep_due else [lookback] %}
    {% if status.newest and not status.written and status.newest.year > 1900 %}
        {# An earlier release recorded no write, so the table may be a backup that is as old as its newest row. #}
        {% do starts.append(status.newest - settings.lookback_minutes * minute) %}
    {% endif %}
    {% set kind, since = ('whole', none) if type.is_whole else ('sweep' if is_sweep_due else 'lookback', starts | min) %}
    {% if load and not is_loading %}
        {# The new load takes over what the last one had left to read. #}
        {% set kind, since = (kind, [since, stored_time(load.since)] | min) if since and load.since else ('reload', none) %}
    {% endif %}
    {% set is_load = not is_loading and (load or polled < status.through or (status.now - mark > 60 * minute and not type.is_whole)) %}
    {% set window = window_from(kind, since, lookback, type, status.now, is_load) %}
    {{ return(closing_window(type, window, load, is_verify) if takes_step else window) }}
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
