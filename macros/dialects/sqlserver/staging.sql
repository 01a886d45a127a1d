{#
    On SQL Server, a view or a table that is made in a transaction locks its rows of the catalog until
    the commit, and everyone who lists tables waits. So a build makes them first, under scratch names.
#}

{# A hook in the transaction may make what the model reads, so its view has to come after. #}
{% macro can_stage_scratch() %}
    {{ return(target.type == 'sqlserver' and not pre_hooks | selectattr('transaction') | list) }}
{% endmacro %}


{#
    As open_build(), with the model's view in place, and the `load_table` of a first load. The view has
    to reach back as far as the window that is found under the lock, or it is made again.
#}
{% macro sqlserver_stage_and_lock(type, takes_step, is_later_step) %}
    {% set staged = namespace(build=read_build(type, goes_on=takes_step) if is_later_step else none) %}
    {% for attempt in range(3) %}
        {% set model_sql = compile_model(staged.build) if staged.build else sql %}
        {% set found = read_columns(
            {'model': scratch('model'), 'table': type.table, 'source': type.source, 'versions': type.versions, 'departures': type.departures},
            before=session_settings(type.settings) ~ sqlserver_claim_scratch() ~ create_scratch_view(scratch('model'), model_sql)
        ) %}
        {% set load_table = none if found.table else sqlserver_load_table() %}
        {% if load_table %}
            {% set output = model_output(with_columns(type, found.source, {}), found.model) %}
            {% set history = create_history(dict(type, version_columns=found.versions, departure_columns=found.departures), first_columns(type, output)) %}
            {% do adapter.execute(create_type_table({'type': type, 'output': output}, load_table) ~ history | join('\n')) %}
        {% endif %}

        {% set build = open_build(type, lock_type(type), takes_step) %}
        {% set has_table = build.type.columns | length > 0 %}
        {% set is_covered = window_start(build.window) in model_sql
            or (staged.build and staged.build.window.since <= build.window.since and (staged.build.type.columns | length > 0) == has_table) %}
        {% if is_covered and sqlserver_step_of(staged.build) == sqlserver_step_of(build) and has_table == (not load_table) %}
            {{ return(dict(build, model_sql=model_sql, load_table=load_table)) }}
        {% endif %}

        {% do adapter.commit() %}
        {% do adapter.execute(drop_scratch()) %}
        {% set staged.build = build %}
    {% endfor %}
    {% do refuse('The mark or the table of ' ~ type.name ~ ' changed three times while its build began, so nothing was written. The next build tries again.') %}
{% endmacro %}


{# What else the model's SQL depends on in a step of a load. #}
{% macro sqlserver_step_of(build) %}
    {{ return((build.window.part, build.load.kind, build.load.since, build.load.start, build.load.end) if build and build.window.part else none) }}
{% endmacro %}
