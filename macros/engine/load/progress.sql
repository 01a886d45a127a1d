{#
    staging_write_status.load_progress, which is JSON:

        kind, since, lookback   those of the window that began the load
        began                   when that was
        polled                  last_mes_polled_at_utc at that time. An earlier one begins the load again.
        key                     the name, type and collation of each key column, which decide the order of the keys
        start, end              the next batch has the keys from `start` and before `end`. Null is no bound.
        is_read                 every batch is done, and the closing step is left
        rows, total             how many rows of MES the batches have passed, and how many it had at first
        repaired_at             when `curator verify --repair` last took a step. The service leaves it to that command.
#}

{# The build, with the `load` that its window begins, if that has more rows than one batch. #}
{% macro plan_load(build) %}
    {% set window = build.window %}
    {% set load = {
        'kind': window.kind if build.type.columns else 'first_load', 'since': none if window.reads_all else window.since.isoformat(),
        'lookback': window.lookback.isoformat() if window.lookback.year > 1 else none,
        'polled': build.status.polled.isoformat() if build.status.polled else none,
        'key': key_order(build), 'start': none, 'is_read': false, 'rows': 0, 'repaired_at': none, 'began': window.now.isoformat(),
    } %}
    {% set end = batch_end(build, load) %}
    {% if not end %}
        {{ return(dict(build, load=none)) }}
    {% endif %}
    {% do refuse_null_keys(build) %}
    {% set load = dict(load, end=end, total=count_rows(keys_to_load(build, load))) %}
    {{ return(dict(build, load=load, window=window if build.type.columns else dict(window, part='batch'))) }}
{% endmacro %}


{# Whether this step begins a load in batches. It compares no rows and no keys. #}
{% macro begins_batches(build) %}
    {{ return(build.window.is_load and build.load) }}
{% endmacro %}


{# The load as this step leaves it, or none when the table is whole. `unfilled` is what unfilled_columns() gives. #}
{% macro load_after(build, unfilled) %}
    {% set load, window = build.load, build.window %}
    {% if not load %}
        {{ return(none) }}
    {% endif %}
    {% set load = dict(load, repaired_at=window.now.isoformat()) if window.kind == 'verify' else load %}
    {% set has_new_column = not load.since and not window.is_load and unfilled | reject('in', build.status.unfilled) | list %}
    {% if has_new_column or load.key != key_order(build) %}
        {# The rows so far lack the column, or the ranges so far no longer mean what they did. #}
        {% set load = dict(load, kind='reload' if load.kind == 'first_load' else load.kind, key=key_order(build), start=none, is_read=false, rows=0) %}
    {% elif window.part != 'batch' %}
        {{ return(none if window.part == 'closing' else load) }}
    {% elif not load.end %}
        {{ return(dict(load, is_read=true, rows=load.total)) }}
    {% else %}
        {% set load = dict(load, start=load.end, rows=[load.rows + build.type.settings.load_batch_rows | int, load.total] | min) %}
    {% endif %}
    {{ return(dict(load, end=batch_end(build, load))) }}
{% endmacro %}


{% macro key_order(build) %}
    {% set order = [] %}
    {% for column in build.output.key %}{% do order.append([column.name, column.type, column.collation]) %}{% endfor %}
    {{ return(order) }}
{% endmacro %}


{% macro stored_time(text) %}
    {{ return(modules.datetime.datetime.fromisoformat(text) if text else none) }}
{% endmacro %}


{% macro load_report(load) %}
    {{ return({'rows': load.rows, 'total': load.total}) }}
{% endmacro %}


{% macro load_in_words(load) %}
    {{ return('still loading, with {:,} of {:,} rows done'.format(load.rows, load.total)) }}
{% endmacro %}
