{#
    A load that has more than load_batch_rows rows takes several steps, each a transaction under the type's lock.

    1. The first records the load, and raises curated_through_utc. For a new table it is also the first batch.
    2. A batch writes the rows of one range of keys, and records where the next begins.
    3. Any build meanwhile reads its usual window, so edits and deletes arrive in the rows that are loaded.
    4. The closing step reads that window too, and judges all the rows that have left MES. They are judged together,
       so that no batch slips past the brake or a hold. It raises last_mes_polled_at_utc, and the table is whole.
#}

{# Takes steps until the table is whole, or the runner's time is up. Returns their outcomes. The runner asks for an audit's steps apart. #}
{% macro take_steps(goes_on=false) %}
    {% set request, started = runner_request(), modules.datetime.datetime.utcnow() %}
    {% set seconds, outcomes = request.load_seconds, [take_step(goes_on)] %}
    {% for step in range(100000) %}
        {% set has_worked, taken = step or request.audit, (modules.datetime.datetime.utcnow() - started).total_seconds() %}
        {% set load, audits = outcomes[-1].load, outcomes[-1].audit and (request.audit or not request.by_runner) %}
        {# An audit that begins again has to wait, or a model that compiles differently each time would never end. #}
        {% set audits = audits and not (has_worked and outcomes[-1].begins_audit) %}
        {% set is_time_up = seconds is not none and (not seconds or (has_worked and taken >= seconds)) %}
        {% if not (load or audits) or (is_time_up and not (seconds and load and load.is_read)) %}
            {{ return(outcomes) }}
        {% endif %}
        {% do outcomes.append(take_step(true if load else 'audit', outcomes[0].stamp)) %}
    {% endfor %}
    {% do refuse('The load of ' ~ model.name ~ ' has taken 100,000 batches, and is not whole yet. Raise load_batch_rows, and run it again.') %}
{% endmacro %}


{# The outcomes of a build's steps as the one that the runner reads. #}
{% macro summed_outcome(outcomes) %}
    {% set total = {'upserted': 0, 'deleted': 0} %}
    {% for outcome in outcomes %}
        {% for name in ('upserted', 'deleted', 'swept', 'filled') if name in outcome %}
            {% do total.update({name: total.get(name, 0) + outcome[name]}) %}
        {% endfor %}
        {% for name in ('is_first_load', 'is_reshaped', 'has_filled', 'begins_audit') if outcome.get(name) %}{% do total.update({name: true}) %}{% endfor %}
        {% if outcome.warnings %}{% do total.update({'warnings': (total.get('warnings', []) + outcome.warnings) | unique | list}) %}{% endif %}
    {% endfor %}
    {% set named = outcomes | selectattr('is_batch') | list or outcomes %}
    {% if outcomes[-1].load %}{% do total.update({'loading': load_report(outcomes[-1].load)}) %}{% endif %}
    {% if outcomes[-1].audit %}{% do total.update({'audit': 'backfill' if outcomes[-1].audit.is_backfill else 'audit'}) %}{% endif %}
    {{ return(dict(total, window=named[0].window)) }}
{% endmacro %}


{# The window that began the load. A process that goes on with another's repair has not been asked to judge recorded purges again. #}
{% macro load_window(type, status, is_verify) %}
    {% set load = status.load %}
    {% set kind = 'reload' if load.kind == 'verify' and not is_verify else load.kind %}
    {{ return(window_from(kind, stored_time(load.since), stored_time(load.lookback), type, status.now)) }}
{% endmacro %}


{# `window` is the usual one, and `loaded` the load's. No row can have left a first load unseen by the usual one. #}
{% macro closing_window(window, loaded) %}
    {% if loaded.kind == 'first_load' %}
        {{ return(dict(window, part='closing')) }}
    {% endif %}
    {{ return(dict(
        window, part='closing', is_sweep=true, kind=loaded.kind if loaded.reads_all else window.kind,
        judged_since=[window.since, loaded.since] | min, judges_all=window.reads_all or loaded.reads_all,
        lookback=loaded.lookback, lookback_local=loaded.lookback_local
    )) }}
{% endmacro %}


{# Whether a batch of a first load can be inserted with no comparing: the table and its departures have nothing in its range. #}
{% macro is_batch_new(build) %}
    {% set type = build.type %}
    {% if build.window.part != 'batch' or build.load.kind != 'first_load' or is_read_under_locks(type.source.database) %}
        {{ return(false) }}
    {% endif %}
    {# Not `exists`: a planner that expects an early match would read the whole table to find none. #}
    {% set sql %}
        select case when
            {%- for table in (type.table, type.departures) %}
            {{ 'or' if not loop.first }} (
                select 1 as one from {{ table }} as known where {{ is_in_step(build, 'known.') }}
                order by {{ key_list(type, 'known.') }} offset 0 rows fetch next 1 rows only
            ) is not null
            {%- endfor %}
        then 1 else 0 end as has_rows
    {% endset %}
    {{ return(query_rows(sql)[0][0] == 0) }}
{% endmacro %}


{# Returns the outcome. The key's index refuses a repeated key. Only PostgreSQL's adapter always says how many rows were inserted. #}
{% macro insert_batch(build) %}
    {% set stamp = timestamp_literal(build.stamp) %}
    {% set insert = insert_rows(build, stamp, model_rows(build, scratch('model')), '1 = 1') %}
    {% set count = adapter.execute(insert)[0].rows_affected if target.type == 'postgres'
        else count_rows(build.type.table ~ ' where curated_at_utc = ' ~ stamp, before=insert) %}
    {{ return({'upserted': count, 'deleted': 0, 'is_reshaped': build.is_reshaped}) }}
{% endmacro %}
