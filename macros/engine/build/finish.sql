{#
    Runs the statements that write, records the build, raises the mark, and commits. Returns the outcome, with what
    summed_outcome() and a repair need to know of this step.
#}
{% macro finish_build(build, outcome, writes=[]) %}
    {% set type, is_quiet = build.type, runner_request().by_runner %}
    {% set unfilled = unfilled_columns(build) %}
    {% set load = load_after(build, unfilled) if build.window.kind != 'audit' else none %}
    {% set audit = audit_after(build, outcome.upserted + outcome.deleted - outcome.get('filled', 0), load) %}
    {% set statements = writes + [drop_scratch(), record_build(build, unfilled, load, audit)] %}
    {% if invocation_args_dict.get('full_refresh') and not build.load %}
        {% do log('--full-refresh does not apply to ' ~ type.name ~ ': its history is kept and its mark stays.', info=true) %}
    {% elif build.window.part != 'batch' or build.window.is_load %}
        {% do statements.append(raise_mark(build, is_whole=not load)) %}
    {% endif %}
    {% do adapter.execute(statements | join('\n')) %}

    {% if post_hooks %}{% do run_hooks(post_hooks) %}{% endif %}
    {% for table in (type.table, type.versions, type.departures) if config.get('grants') %}
        {% do apply_grants(table, config.get('grants'), should_revoke=true) %}
    {% endfor %}
    {% if config.get('persist_docs') %}{% do persist_docs(type.table, model) %}{% endif %}
    {% do adapter.commit() %}
    {% if post_hooks %}{% do run_hooks(post_hooks, inside_transaction=false) %}{% endif %}

    {% set warnings = build_warnings(build, audit) + outcome.pop('warnings', []) %}
    {% for warning in warnings %}{% do log(type.name ~ ': ' ~ warning, info=not is_quiet) %}{% endfor %}
    {% if load and build.window.part %}{% do log(type.name ~ ': ' ~ load_in_words(load) ~ '.', info=not is_quiet) %}{% endif %}
    {{ return(dict(
        outcome, window=build.window.kind, warnings=warnings, load=load, audit=audit.progress, has_filled=audit.has_filled,
        begins_audit=audit.progress and audit.progress.began == build.window.now.isoformat() and audit.progress.stage == 'oldest',
        stamp=build.stamp, added=build.added, is_batch=build.window.part == 'batch', begins_load=build.window.is_load
    )) }}
{% endmacro %}


{# The mark is the time of the poll, never the newest stamp: one row dated 2050 would stall the type. #}
{% macro raise_mark(build, is_whole) %}
    {%- set now = timestamp_literal(build.window.now) %}
    update {{ state_table('staging_write_status') }}
    set {{ 'last_mes_polled_at_utc = ' ~ now ~ ',' if is_whole }} curated_through_utc = {{ now }},
        model_checksum = {{ text_literal(model_checksum(model)) }}
        {%- if build.window.kind != 'lookback' %}, last_swept_at_utc = {{ now }}{% endif %}
        {%- if is_comparing(build.type) and not begins_batches(build) %}, last_compared_at_utc = {{ now }}{% endif %}
    where staging_type_id = {{ text_literal(build.type.name) }};
{% endmacro %}


{# What the next build, the scan and the marts need to know of the table as this build leaves it. #}
{% macro record_build(build, unfilled, load, audit) %}
    {%- set type, status = build.type, build.status %}
    {%- set retired, record, whole_from = retired_columns(build), record_of(type), versions_start(build) %}
    update {{ state_table('staging_write_status') }}
    set last_written_at_utc = {{ newest_write(type.table) }}, source_checksum = {{ source_checksum(type) }},
        retired_columns = {{ text_literal(tojson(retired)) if retired else 'null' }},
        unfilled_columns = {{ text_literal(tojson(unfilled)) if unfilled else 'null' }},
        {%- if not type.columns %}
        judged_under = '{{ rule_settings(type) }}',
        {%- endif %}
        {%- if type.columns and (has_new_model(build) or (status.audit and status.audit.is_backfill) or status.judged_under != rule_settings(type)) %}
        last_revised_at_utc = {{ timestamp_literal(build.stamp) }},
        {%- endif %}
        load_progress = {{ text_literal(tojson(load)) if load else 'null' }},
        {{ audit_assignments(build, audit) }},
        rewritten_columns = {{ text_literal(tojson(rewritten_columns(build))) }},
        build_began_at_utc = {{ timestamp_literal(build.first_stamp or build.stamp) }}
    where staging_type_id = {{ text_literal(type.name) }};
    {%- if whole_from %}
    {{ versions_are_whole_from(type, whole_from) }}
    {%- endif %}
    {%- if status.record != record %}
    {{ write_record(record) }}
    {%- endif %}
    {%- if lacks_last_write(status.written, status.newest) or not type.columns or audit.has_filled or status.unfilled | reject('in', unfilled) | list %}
    {#- The marts still count rows that the table has lost, or lack values that were filled in with no new stamp. #}
    update {{ state_table('staging_mart_status') }} set signature = null where input_id = {{ text_literal(type.name) }};
    {%- endif %}
{% endmacro %}


{# The time before which this build knows that versions are lacking, or none. #}
{% macro versions_start(build) %}
    {% set status = build.status %}
    {% if not build.type.columns %}
        {{ return(build.stamp if status.written or status.versions_from else modules.datetime.datetime(1900, 1, 1)) }}
    {% elif lacks_last_write(status.written, status.newest) %}
        {{ return(build.stamp) }}
    {% endif %}
    {{ return((status.newest or modules.datetime.datetime(1900, 1, 1)) if build.starts_history else none) }}
{% endmacro %}


{% macro source_checksum(type) %}
    {{ return(text_literal(local_md5(tojson(type.source_columns | sort)))) }}
{% endmacro %}


{% macro build_warnings(build, audit) %}
    {% set warnings = [] %}
    {% if build.type.columns and lacks_last_write(build.status.written, build.status.newest) %}
        {% do warnings.append(
            'The table is older than its last build, as after a restore, so all of MES was read again. '
            ~ 'Rows that it lacks and that MES has purged since are in no copy but a newer backup.'
        ) %}
    {% endif %}
    {% if audit.progress and audit.progress.stage != 'kept' and has_new_model(build) %}
        {% do warnings.append(
            ('New in the table: ' ~ build.added | join(', ') if build.added else 'The model has changed') ~ '. Older rows are now being backfilled.'
        ) %}
    {% endif %}
    {{ return(warnings) }}
{% endmacro %}
