{#
    Writes what find_changes() has found, and what follows from it. Returns the `outcome`, and the `statements` that
    are left for finish_build(): a usual build sends them all in that one round trip.
#}
{% macro write_changes(build, counts) %}
    {% set type, stamp = build.type, timestamp_literal(build.stamp) %}
    {% set held, unmarked = hold_deletes(build, counts) %}
    {% set counts = counts_by_action(query_rows(count_actions())) if held else counts %}
    {% do apply_brake(build, counts) %}

    {% set reuses = find_reused_keys(build, counts) %}
    {% set counts = reuses.counts %}
    {% set outcome, statements = merge_outcome(build, counts), merge_statements(build, counts, reuses.has_lost) %}
    {% set is_sweep = build.window.is_sweep or (not type.deletes and must_judge_held(build)) %}
    {% set has_deletes = type.deletes == 'log' and total_of(counts, ['delete']) %}
    {% set may_hold = held or (build.status.held_under and build.window.part != 'batch' and (counts.recorded.recent or must_judge_held(build))) %}
    {% if statements and (is_sweep or has_deletes or may_hold) %}
        {% do adapter.execute(statements | join('\n')) %}
        {% set statements = [] %}
    {% endif %}

    {% set moved = insert_moved_rows(build, edited_keys(build)) if has_deletes else 0 %}
    {% set noted = note_missing_rows(build) if is_sweep else {} %}
    {% if is_sweep and type.settings.versions_days %}{% do trim_versions(build) %}{% endif %}
    {% set advice = record_held(build) if may_hold or noted.get('held') or (is_sweep and build.status.held_under) else none %}

    {% set reused = total_of(counts, ['reuse']) %}
    {% set times = {'last_reused_at_utc': reused, 'last_noted_at_utc': not type.deletes and (noted or counts.recorded.recent)} %}
    {% for column, has_happened in times.items() if has_happened %}
        {% do statements.append(
            'update ' ~ state_table('staging_write_status') ~ ' set ' ~ column ~ ' = ' ~ stamp ~ ' where staging_type_id = ' ~ text_literal(type.name) ~ ';'
        ) %}
    {% endfor %}
    {{ return({'statements': statements, 'outcome': dict(
        outcome,
        upserted=outcome.upserted + unmarked + moved + noted.get('moved', 0),
        warnings=departure_warnings(build, reused, noted.get('missing', 0)) + ([advice] if advice and (held or noted.get('held')) else []),
    )}) }}
{% endmacro %}


{% macro departure_warnings(build, reused, missing) %}
    {% set type, warnings = build.type, [] %}
    {% if reused %}
        {% set sql %}
            select {% for value in row_key(build, '') %}{{ value }} as part_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
            from (select changes.*, row_number() over (order by {{ row_key(build, '') | join(', ') }}) as curator_place
                from {{ scratch('changes') }} as changes where curator_action = 'reuse') as reused
            where curator_place <= 5
            order by curator_place
        {% endset %}
        {% do warnings.append(
            'MES has reused ' ~ counted(reused, 'key of a row', 'keys of rows') ~ ' that had been purged or lost: '
            ~ query_rows(sql) | map('join', '/') | join(', ') ~ (', ...' if reused > 5 else '') ~ '. The earlier values are kept as versions in '
            ~ type.versions.identifier ~ ', and the marts no longer count them. `curator history ' ~ type.name ~ ' KEY` shows them.'
        ) %}
    {% endif %}
    {% if missing %}
        {% do warnings.append(
            counted(missing, 'young row has', 'young rows have') ~ ' left MES' ~ (
                ' with no entry in the delete log, and stay live. `curator verify` lists them.' if type.deletes
                else ', as after an edit of a key. The curated table keeps such a row, and live() passes over it.'
            )
        ) %}
    {% endif %}
    {{ return(warnings) }}
{% endmacro %}
