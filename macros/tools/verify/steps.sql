{#
    `curator verify` runs the model over all of MES, and compares it with the curated table as a build does.
    It takes no lock and writes nothing, not even a temporary table, so a login that can only read can run it.
#}
{% macro verify_type() %}
    {% set build = open_report() %}
    {% set outcome = {'upserted': 0, 'deleted': 0, 'window': build.window.kind} %}
    {% if build.load %}
        {% set outcome = dict(outcome, loading=load_report(build.load)) %}
    {% elif build.type.columns and build.status.polled and build.status.through %}
        {% do check_model_keys(build) %}
        {% set samples = read_drift(build) %}
        {% set drift = drift_summary(build, samples, not build.type.accepts_deletes and would_brake(build, samples)) %}
        {% set outcome = dict(outcome, missing_columns=missing_columns(build), **drift) %}
    {% endif %}
    {% do adapter.commit() %}
    {{ return(outcome) }}
{% endmacro %}


{# Begins a transaction that only reads. Returns the build, with its model over all of MES. #}
{% macro open_report() %}
    {% set type = describe_type(model, curator_settings()) %}
    {% set build = open_build(type, session_settings(type.settings)) %}
    {% do refuse_any(history_problems(read_types([build.type], ['versions'])[0], build.status)) %}
    {% set model_sql = model_for(build) %}
    {{ return(with_output(dict(build, model_sql=model_sql), reported_columns(build.type, model_sql))) }}
{% endmacro %}


{#
    `curator verify --repair` takes the steps of a build. It finishes a load that is under way, and then reads all of
    MES itself, since the earlier batches may be days old.
#}
{% macro repair_type() %}
    {% set outcomes = take_steps(goes_on=true) %}
    {% set outcomes = outcomes if outcomes | selectattr('begins_load') | list else outcomes + take_steps() %}
    {% do refuse_unmended(outcomes) %}
    {% set found, outcome = outcomes | selectattr('drift', 'defined') | list, summed_outcome(outcomes) %}
    {{ return(dict(outcome, missing_columns=outcomes | sum(attribute='added', start=[]), **summed_drift(found)) if found else outcome) }}
{% endmacro %}


{# The model's columns, as read_columns() gives them. Without a view, only their names can be had: the rest is the table's. #}
{% macro reported_columns(type, model_sql) %}
    {% set columns = {} %}
    {% for name in adapter.execute(with_model(model_sql, 'select * from curator_model where 1 = 0'), fetch=true)[1].column_names %}
        {% set known = type.columns.get(name | lower, {}) %}
        {% set label = twin_key(name) if name | lower in columns else name | lower %}
        {% do columns.update({label: dict(known, name=name, sql=quote_name(name), is_converted=false)}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro check_model_keys(build) %}
    {% set query = make_room_for_all_rows() ~ with_model(build.model_sql,
        bad_keys_query(build, 'curator_model', '1 = 1' if build.type.is_bag else build.output.is_upsert)) %}
    {% set count = query_rows(query)[0][0] | int %}
    {% do refuse_bad_keys(build.type, query_rows(query)[0][0] | int if count and can_read_a_row_twice() else count) %}
{% endmacro %}


{# The rows of samples_query(). Without the lock, a cycle may have written a row since this began, which is no drift. #}
{% macro read_drift(build) %}
    {% set began = timestamp_literal(build.status.newest or modules.datetime.datetime.min) %}
    {% set is_late = 'case when curated.curated_at_utc > ' ~ began ~ ' then 0 else ' ~ is_drift(build) ~ ' end' %}
    {% set changes = changes_query(build, model_rows(build, 'curator_model'), is_late, selected_keys(build)) %}
    {% set query = with_model(build.model_sql, samples_query(build, '(' ~ changes ~ ')')) %}
    {% do write(query) %}
    {{ return(query_rows(query)) }}
{% endmacro %}


{# For changes_query(): the columns that samples_query() needs. #}
{% macro selected_keys(build) %}
    {{ return('batch.' ~ (build.output.key + build.output.deleted_key) | join(', batch.', attribute='sql')) }}
{% endmacro %}
