{#
    One build of one type, in one transaction. Rows and mark commit together, under the type's lock, so
    nothing here depends on the lease. Each part is in the file beside this one that its comment names.
    A large load is several such steps: `goes_on` asks for its next, and `first_stamp` is that of its first.
    So is an audit, whose next step `goes_on='audit'` asks for.
#}
{% macro take_step(goes_on=false, first_stamp=none) %}
    {# begin.sql: take the lock, and choose the window. #}
    {% set build = dict(begin_build(goes_on), first_stamp=first_stamp) %}
    {% set build = plan_load(build) if build.window.is_load else build %}
    {% if not build.type.columns %}
        {# first_load.sql #}
        {{ return(finish_build(build, first_load(build))) }}
    {% endif %}

    {# reshape.sql: add and widen columns, here and in the history tables. #}
    {% set build = reshape_table(build) %}
    {% if build.window.kind == 'audit' %}
        {# ../audit/steps.sql #}
        {{ return(audit_step(build)) }}
    {% elif begins_batches(build) %}
        {{ return(finish_build(build, {'upserted': 0, 'deleted': 0, 'is_reshaped': build.is_reshaped})) }}
    {% elif is_batch_new(build) %}
        {{ return(finish_build(build, insert_batch(build))) }}
    {% endif %}

    {# compare.sql: run the model, and find the rows that differ. A repair also says which of them were drift. #}
    {% set is_repair = build.window.kind == 'verify' %}
    {% set counts = find_changes(build, is_drift(build) if is_repair else is_past_lookback(build)) %}
    {% set is_braked = is_repair and would_brake(build, counts) %}
    {# write.sql: keep versions, write the rows, and judge those that have left MES. #}
    {% set written = write_changes(build, counts) %}
    {% set written = read_back(build, counts, written) if is_repair else written %}
    {% set drift = drift_summary(build, query_rows(samples_query(build, scratch('changes'))), is_braked) if is_repair else {} %}
    {# finish.sql: raise the mark, and commit. #}
    {{ return(finish_build(build, dict(written.outcome, **drift), written.statements)) }}
{% endmacro %}


{# The brake fails the call that it stops deletes in, so that a scheduler sees it. All else has been written by then. #}
{% macro build_type() %}
    {% set outcomes = take_steps('audit' if runner_request().audit else false) %}
    {% for outcome in outcomes if outcome.get('brake') %}{% do refuse('Brake: ' ~ outcome.brake) %}{% endfor %}
    {{ return(summed_outcome(outcomes)) }}
{% endmacro %}


{#
    What the parts pass on. None of them changes it: a part that learns more returns a new one.

    type        describe_type(), with its columns
    status      type_status()
    window      choose_window()
    stamp       the curated_at_utc of the rows that it writes: later than all before, whatever the clock does
    first_stamp that of the dbt call's first step, if this is a later one
    load        the load in batches or the audit that it is a step of, or none
    model_sql   the model, compiled for this window
    unerased_sql    the same, before erased.sql has taken names out
    model_columns   all the columns that it gives
    output      model_output()
    renames     the select list that with_output() has put around the model, or none
    load_table  on SQL Server, the empty table that a first load fills
    added       the names of the columns that this build has added to the table
    is_reshaped whether it has added or widened any
    starts_history  whether the table has rows from before its history tables
#}
{% macro new_build(type, status, goes_on=false) %}
    {% set beginning = modules.datetime.datetime.min %}
    {% set last_stamp = ([status.written or beginning, status.newest or beginning, status.noted or beginning] + status.departed) | max %}
    {% set window = choose_window(type, status, goes_on) %}
    {{ return({
        'type': dict(type, erasures=status.erasures) if status.erasures else type,
        'status': status,
        'window': window,
        'stamp': [status.now, last_stamp + modules.datetime.timedelta(microseconds=1)] | max,
        'first_stamp': none,
        'load': status.audit if window.kind == 'audit' else status.load,
        'model_sql': none,
        'unerased_sql': none,
        'model_columns': [],
        'output': none,
        'renames': none,
        'load_table': none,
        'added': [],
        'is_reshaped': false,
        'starts_history': false,
    }) }}
{% endmacro %}


{# The task of this dbt call, for a model that is a type. #}
{% macro curate() %}
    {% if invocation_args_dict.get('empty') or invocation_args_dict.get('sample') %}
        {% do refuse('--empty and --sample would raise the mark of ' ~ model.name ~ ' without its rows. Run without them.') %}
    {% endif %}
    {% if model.config.meta.get('may_be_absent') %}
        {% set build = read_build(describe_type(model, curator_settings()), session_settings(curator_settings())) %}
        {% if is_absent(build.type, build.status) %}
            {% if runner_request().verify and build.type.source_columns %}{% do refuse(unreadable_message(build.type)) %}{% endif %}
            {% do store_raw_result('main', message='absent from MES', code=tojson({'upserted': 0, 'deleted': 0, 'is_absent': true}), rows_affected=0) %}
            {{ return({'relations': []}) }}
        {% endif %}
    {% endif %}
    {% set task = {none: build_type, 'report': verify_type, 'repair': repair_type, 'gate': gate_type}[runner_request().verify] %}
    {% set outcome = task() %}
    {{ return(report_outcome(
        this.incorporate(type='table'), outcome, outcome.upserted ~ ' upserted, ' ~ outcome.deleted ~ ' deleted', outcome.upserted + outcome.deleted
    )) }}
{% endmacro %}


{# dbt lets no package replace `incremental`. So in a package, watermark() gives a type this materialization. #}
{% materialization curate, default %}
    {{ return(mes_curator.with_curator_macros('curate') if curator_settings is undefined else curate()) }}
{% endmaterialization %}
