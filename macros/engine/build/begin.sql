{# Begins the transaction and locks the type. Returns the build, whose model is in place as the view scratch('model'). #}
{% macro begin_build(goes_on) %}
    {% if pre_hooks %}{% do run_hooks(pre_hooks, inside_transaction=false) %}{% endif %}
    {% set type = describe_type(model, curator_settings()) %}
    {# The usual window of a type that is compared whole would read all that its load has left. #}
    {% set takes_step = goes_on or type.is_whole %}
    {% if can_stage_scratch() %}
        {% set build, make_view = sqlserver_stage_and_lock(type, takes_step, goes_on), '' %}
    {% else %}
        {% set build = open_build(type, lock_type(type), takes_step) %}
        {% if pre_hooks %}{% do run_hooks(pre_hooks) %}{% endif %}
        {% set is_put_off = is_compiled_under_lock() %}
        {% if is_put_off %}{% do refuse_any(source_problems(build.type)[:1]) %}{% endif %}
        {% set build = dict(build, model_sql=compile_model(build) if goes_on or is_put_off else model_for(build)) %}
        {% set make_view = create_scratch_view(scratch('model'), build.model_sql) %}
    {% endif %}
    {% do log(type.name ~ ': reading ' ~ window_in_words(build.window) ~ '.', info=not runner_request().by_runner) %}

    {# The table's columns are read again, since a hook may have changed them. #}
    {% set found = read_columns({'model': scratch('model'), 'table': type.table, 'versions': type.versions}, before=record_what_is_seen(build) ~ make_view) %}
    {% set type = dict(build.type, columns=found.table, version_columns=found.versions) %}
    {% do refuse_any(history_problems(type, build.status)) %}
    {% set build = with_output(dict(build, type=type), found.model) %}
    {% if build.renames or build.model_sql != build.unerased_sql %}
        {% do adapter.execute('drop view ' ~ scratch('model') ~ ';' ~ create_scratch_view(scratch('model'), build.model_sql)) %}
    {% endif %}
    {% do refuse_other_source(build) %}
    {{ return(build) }}
{% endmacro %}


{# What later cycles need not look at again. This goes before the model is read, which then sees all that this does. #}
{% macro record_what_is_seen(build) %}
    {% set type, window = build.type, build.window %}
    {% set snapshot = snapshot_of(type.source) if type.scan else none %}
    {% set seen = [
        type.deletes == 'log' and 'last_judged_entry = ' ~ ('null' if window.is_load else last_of_many_entries(type, timestamp_literal(window.lookback))),
        snapshot and 'last_snapshot = ' ~ snapshot,
    ] %}
    {{ return(update_status(type.name, seen) if seen | select | list and window.part != 'batch' else '') }}
{% endmacro %}


{# Begins a transaction with the SQL `lock`, and returns the build as it stands in that transaction. #}
{% macro open_build(type, lock, goes_on=false) %}
    {% set build = read_build(type, lock ~ see_all_rows(type.reads), begins=true, goes_on=goes_on) %}
    {% if build.status.polled and not build.type.columns %}
        {% do refuse(lost_table_message(type, build.status)) %}
    {% endif %}
    {# The project was checked at the start, but a service runs for months, and another machine can accept a source. #}
    {% set change = source_change(build.status.record, record_of(type)) if build.status.record else none %}
    {% if change %}{% do refuse(change) %}{% endif %}
    {{ return(build) }}
{% endmacro %}


{# `before` is SQL for the first round trip. Where the state tables are missing, or `has_marks` is false, the type has no mark. #}
{% macro read_build(type, before='', begins=false, has_marks=true, goes_on=false) %}
    {% set found = read_columns({
        'source': type.source, 'table': type.table, 'log': type.log, 'departures': type.departures,
        'status': state_table('staging_write_status'), 'records': state_table('staging_curated_table'), 'erasures': state_table('staging_erasure'),
    }, before, begins) %}
    {% set type = with_columns(type, found.source, found.table, found.log, found.departures) %}
    {% if found.status and has_marks %}
        {{ return(new_build(type, read_status(type, found.status | list + found.records | list + found.erasures | list), goes_on)) }}
    {% endif %}
    {{ return(new_build(type, type_status({'now_utc': database_now()}))) }}
{% endmacro %}


{# The model was compiled before the lock was taken. If the mark has moved since, it is compiled again. #}
{% macro model_for(build) %}
    {{ return(sql if window_start(build.window) in sql and not build.window.part and not build.type.erasures else compile_model(build)) }}
{% endmacro %}


{#
    dbt compiles a model before its build begins, for which the type would be read twice. A cycle spares that where
    nobody can tell: nobody sees the compiled file, and the model has no hook and no Jinja but plain calls of these macros.
#}
{% macro is_compiled_under_lock() %}
    {% set request = runner_request() %}
    {% set plain_call = '\\s*(mes_curator\\.)?(config|source|mes_columns|change_column|watermark|mes_deletes|row_identity)\\([^()]*\\)\\s*\\}\\}' %}
    {{ return(
        request.in_cycle and request.skip_scripts and model.config.get('incremental_strategy') == 'curate'
        and not (pre_hooks or post_hooks or can_stage_scratch() or modules.re.search('\\{%|\\{\\{(?!' ~ plain_call ~ ')', model.raw_code))
    ) }}
{% endmacro %}


{% macro compile_model(build) %}
    {% do store_result('this_build', response=build) %}
    {{ return(render(model.raw_code)) }}
{% endmacro %}


{#
    The build that the model is being compiled for. A model calls several helpers that need it, so it
    is read once and stored among the model's results. It is none where the compiled SQL will not be run.
#}
{% macro this_build() %}
    {% set stored = load_result('this_build') if execute else none %}
    {% if stored %}
        {% set build = stored.response %}
    {% elif not execute or is_compiled_under_lock() %}
        {{ return(none) }}
    {% else %}
        {% set type = describe_type(model, curator_settings()) %}
        {% set build = read_build(type, session_settings(type.settings)) %}
        {% if is_absent(build.type, build.status) %}
            {% set build = dict(build, type=dict(build.type, source_columns={})) %}
        {% elif flags.WHICH in ('build', 'run') %}
            {# dbt compile and dbt docs work on a database that is not ready. #}
            {% do refuse_any(source_problems(build.type)[:1]) %}
        {% endif %}
    {% endif %}
    {% do store_result('this_build', response=build) %}
    {{ return(build) }}
{% endmacro %}


{# The update changes nothing: it holds the row's lock until the commit. #}
{% macro lock_type(type) %}
    {%- set status, name = state_table('staging_write_status'), text_literal(type.name) %}
    {{ session_settings(type.settings) }}
    insert into {{ status }} (staging_type_id)
    select {{ name }} where not exists (select 1 from {{ status }} where staging_type_id = {{ name }});
    {{ update_status(type.name, ['last_mes_polled_at_utc = last_mes_polled_at_utc']) }}
{% endmacro %}


{# The model as a first load compiles it, so that no window hides a row. #}
{% macro model_over_all_of_mes(build) %}
    {% set whole = compile_model(as_first_load(build.type, build.window.now)) %}
    {{ return(without_erased(build.type, build.model_columns, with_renames(build, whole))) }}
{% endmacro %}


{# The build that the type would have at the time `now`, if it had no table and no status. #}
{% macro as_first_load(type, now) %}
    {{ return(new_build(dict(type, columns={}), type_status({'now_utc': now}))) }}
{% endmacro %}
