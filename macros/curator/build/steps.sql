{#
    One build of one type, in one transaction. Rows and mark commit together, under the type's lock, so
    nothing here depends on the lease. Each step is in the file beside this one that its comment names.
#}
{% macro build_type() %}
    {# begin.sql: take the lock, and choose the window. #}
    {% set build = begin_build() %}
    {% if not build.type.columns %}
        {# first_load.sql #}
        {{ return(finish_build(build, first_load(build))) }}
    {% endif %}

    {# reshape.sql: add and widen columns, here and in the history tables. #}
    {% set build = reshape_table(build) %}
    {# compare.sql: run the model, and find the rows that differ. #}
    {% set counts = find_changes(build, is_past_lookback(build)) %}
    {# write.sql: hold or brake doubtful deletes, keep versions, write the rows, and record why rows left MES. #}
    {% set written = write_changes(build, counts) %}
    {# finish.sql: raise the mark, and commit. #}
    {{ return(finish_build(build, written.outcome, written.statements)) }}
{% endmacro %}


{#
    What the steps pass on. None of them changes it: a step that learns more returns a new one.

    type        describe_type(), with its columns
    status      type_status()
    window      choose_window()
    stamp       the curated_at_utc of the rows that it writes: later than all before, whatever the clock does
    model_sql   the model, compiled for this window
    output      model_output()
    load_table  on SQL Server, the empty table that a first load fills
    added       the names of the columns that this build has added to the table
    is_reshaped whether it has added or widened any
    starts_history  whether the table has rows from before its history tables
#}
{% macro new_build(type, status) %}
    {% set beginning = modules.datetime.datetime.min %}
    {% set last_stamp = [status.written or beginning, status.newest or beginning, status.noted or beginning] | max %}
    {{ return({
        'type': type,
        'status': status,
        'window': choose_window(type, status),
        'stamp': [status.now, last_stamp + modules.datetime.timedelta(microseconds=1)] | max,
        'model_sql': none,
        'output': none,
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
    {% set task = {none: build_type, 'report': verify_type, 'repair': repair_type}[runner_request().verify] %}
    {% set outcome = task() %}
    {{ return(report_outcome(
        this.incorporate(type='table'), outcome, outcome.upserted ~ ' upserted, ' ~ outcome.deleted ~ ' deleted', outcome.upserted + outcome.deleted
    )) }}
{% endmacro %}


{# dbt lets no package replace `incremental`. So in a package, watermark() gives a type this materialization. #}
{% materialization curate, default %}
    {{ return(mes_curator.with_curator_macros('curate') if curator_settings is undefined else curate()) }}
{% endmaterialization %}
