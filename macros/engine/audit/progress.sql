{#
    An audit compares every row with MES and mends what differs, one range of keys in each step. A backfill is an audit that
    begins because the model or its columns have changed. staging_write_status.audit_progress is null between audits, else JSON:

        stage         oldest: the rows that a purge takes next. keys: all rows. kept: see kept_rows.sql.
        key, start    as in ../load/progress.sql. A step finds its own `end`.
        began, found  when it began, and how many rows it has mended
        is_backfill
        filling       the new columns. A row that only lacks their values gets them with no version, and keeps its curated_at_utc.
#}

{# In SQL, of a row of staging_write_status: 1 if an audit has to begin. It is a little early, so that it ends within the period. #}
{% macro audit_is_due(type, now) -%}
    case
        when audit_progress is not null or {{ type.settings.audit_hours }} = 0 then 0
        when {{ is_in_period('last_audited_at_utc', type.settings.audit_hours * 3450, type, now) }} then 0
        else 1
    end
{%- endmacro %}


{#
    What a step leaves of the audit: the `progress`, the `whole` audit if this step ends a read of all of MES, and whether it
    `has_filled` its columns. `mended` is how many rows the step has written, and `load` is what load_after() gives.
#}
{% macro audit_after(build, mended, load) %}
    {% set window, before = build.window, build.status.audit %}
    {% if window.kind == 'audit' and not has_new_model(build) %}
        {{ return(audit_step_after(build, dict(build.load, found=build.load.found + mended))) }}
    {% endif %}
    {% set is_new = build.type.columns and (has_new_model(build) or (not (before or build.load) and is_audit_wanted(build))) %}
    {% set audit = new_audit(build) if is_new else before %}
    {% set began = start_of_whole_read(build) if not load else none %}
    {% if not began or (audit and audit.stage != 'kept' and audit.began > began) %}
        {{ return({'progress': audit, 'whole': none, 'has_filled': false}) }}
    {% endif %}
    {% set has_filled = audit and audit.filling and audit.stage != 'kept' %}
    {% set rest = dict(audit, stage='kept', start=none) if has_filled else audit if audit and audit.stage == 'kept' else none %}
    {{ return({'progress': rest, 'whole': {'began': began, 'found': none if build.type.columns else 0}, 'has_filled': has_filled}) }}
{% endmacro %}


{% macro audit_step_after(build, audit) %}
    {% if audit.stage == 'oldest' or audit.end %}
        {% set rest = dict(audit, stage='keys' if audit.stage == 'oldest' else audit.stage, start=audit.end, end=none) %}
        {{ return({'progress': rest, 'whole': none, 'has_filled': false}) }}
    {% elif audit.stage == 'kept' %}
        {{ return({'progress': none, 'whole': none, 'has_filled': true}) }}
    {% endif %}
    {{ return({'progress': dict(audit, stage='kept', start=none) if audit.filling else none, 'whole': audit, 'has_filled': false}) }}
{% endmacro %}


{% macro new_audit(build) %}
    {{ return({
        'kind': 'audit', 'since': none, 'stage': 'oldest', 'key': key_order(build), 'start': none, 'end': none,
        'began': build.window.now.isoformat(), 'found': 0, 'is_backfill': has_new_model(build), 'filling': filling_columns(build),
    }) }}
{% endmacro %}


{# Its period is over, or this is the sweep of a small table. #}
{% macro is_audit_wanted(build) %}
    {% set is_sweep = build.window.kind == 'sweep' and build.type.settings.audit_hours %}
    {{ return(build.status.is_audit_due or (is_sweep and count_rows('(' ~ first_rows_of(build.type.source, 10001) ~ ') as counted') <= 10000)) }}
{% endmacro %}


{# When the read of all of MES that this step ends began, as text. None for any other step. #}
{% macro start_of_whole_read(build) %}
    {% if build.window.part == 'closing' and not build.load.since %}
        {{ return(build.load.get('began') or build.window.now.isoformat()) }}
    {% endif %}
    {{ return(build.window.now.isoformat() if build.window.reads_all and not build.window.part else none) }}
{% endmacro %}


{# Assignments for staging_write_status. `audit` is what audit_after() gives. #}
{% macro audit_assignments(build, audit) %}
    {{ return([
        'model_signature = ' ~ text_literal(model_signature(build)),
        'audit_progress = ' ~ (text_literal(tojson(audit.progress)) if audit.progress else 'null'),
        audit.whole and 'last_audited_at_utc = ' ~ timestamp_literal(stored_time(audit.whole.began)),
        audit.whole and 'last_audit_found = ' ~ ('null' if audit.whole.found is none else audit.whole.found),
        audit.has_filled and 'last_filled_at_utc = ' ~ timestamp_literal(build.stamp),
    ] | select | join(', ')) }}
{% endmacro %}
