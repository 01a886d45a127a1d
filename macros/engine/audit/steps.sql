{# One step of the audit that progress.sql describes. Returns what finish_build() does. #}
{% macro audit_step(build) %}
    {% set build = dict(build, load=next_range(build)) %}
    {% if build.load.stage == 'kept' %}
        {{ return(finish_build(build, {'upserted': fill_kept_rows(build), 'deleted': 0, 'is_reshaped': build.is_reshaped})) }}
    {% endif %}
    {% set written = write_changes(build, find_changes(build, is_past_lookback(build))) %}
    {{ return(finish_build(build, written.outcome, written.statements)) }}
{% endmacro %}


{% macro audit_rows(settings) %}
    {{ return([settings.load_batch_rows | int, 100000] | min) }}
{% endmacro %}


{# The audit, with the bounds of this step. The curated keys cut the ranges, since they include the rows that MES has purged. #}
{% macro next_range(build) %}
    {% set audit = build.load if build.load.key == key_order(build) else dict(build.load, key=key_order(build), start=none) %}
    {% set end = batch_end(build, audit) %}
    {% set edited_before = oldest_stamps_end(build) if end and audit.stage == 'oldest' else none %}
    {% if edited_before %}
        {{ return(dict(audit, edited_before=edited_before)) }}
    {% endif %}
    {{ return(dict(audit, stage='keys' if audit.stage == 'oldest' else audit.stage, end=end)) }}
{% endmacro %}


{# As text, the stamp that only one step's worth of MES's rows are older than, or none. #}
{% macro oldest_stamps_end(build) %}
    {% set type, stamp = build.type, stamp_column(build.type, build.type.source_columns) %}
    {% if not stamp or not output_column(build, type.change_column) %}{{ return(none) }}{% endif %}
    {% set rows = query_rows(
        'select ' ~ value_as_text(stamp.sql, stamp) ~ ' as bound from (select ' ~ stamp.sql ~ ' from ' ~ type.source ~ ' where ' ~ stamp.sql
        ~ ' is not null order by ' ~ stamp.sql ~ ' offset ' ~ audit_rows(type.settings) ~ ' rows fetch next 1 rows only) as oldest'
    ) %}
    {{ return(rows[0][0] if rows else none) }}
{% endmacro %}


{# For is_in_step(), in the stage `oldest`. #}
{% macro is_among_oldest(build, prefix) %}
    {% set stamp = output_column(build, build.type.change_column) %}
    {{ return(prefix ~ stamp.sql ~ ' < ' ~ typed_literal(build.load.edited_before, stamp.type, none)
        ~ ' and ' ~ prefix ~ build.output.key[0].sql ~ ' is not null') }}
{% endmacro %}


{# Whether this step looks for the rows that have left MES with no word. #}
{% macro audits_departures(build) %}
    {{ return(build.window.kind == 'audit' and build.load.stage == 'keys') }}
{% endmacro %}


{% macro missing_in_range(build) %}
    {{ missing_candidates(build.type, none, build.load) }} and {{ is_in_step(build, 'curated.') }}
{% endmacro %}


{# Spares most steps the judging of departures. #}
{% macro has_missing_rows(build) %}
    {{ return(audits_departures(build) and build.type.deletes != 'compare' and count_rows('(' ~ missing_in_range(build) ~ ') as missing') > 0) }}
{% endmacro %}
