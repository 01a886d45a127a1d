{#
    Leaves a build's statements in target/run, as a script that a SQL client can run. It differs from the build
    where a later run would otherwise do harm: it stamps rows with the clock, and leaves the mark alone.
#}
{% macro write_script(build, statements) %}
    {% set heading = [
        '-- The build of ' ~ build.type.name ~ ' at ' ~ build.window.now.isoformat(' ', 'seconds') ~ ' UTC. It reads ' ~ window_in_words(build.window) ~ '.',
        '-- Running this writes the rows of that window that differ now. It keeps their versions and judges the deletes, but it does not raise the mark.',
    ] %}
    {% set opening = [lock_type(build.type), see_all_rows(build.type.reads), create_scratch_view(scratch('model'), build.model_sql)] %}
    {% do write(as_script(heading, opening + statements + ['drop view ' ~ scratch('model') ~ ';'])) %}
{% endmacro %}


{% macro as_script(heading, statements) %}
    {% set comments = (heading + ['-- To look without writing, make the last line a rollback.']) | join('\n') %}
    {{ return(([comments, 'begin transaction;'] + statements + ['commit;']) | map('trim') | select | join('\n\n') ~ '\n') }}
{% endmacro %}


{% macro write_merge_script(build, is_late) %}
    {% if runner_request().skip_scripts or build.window.kind == 'audit' %}{{ return(none) }}{% endif %}
    {% set type, stamp = build.type, '(select curator_stamp from ' ~ scratch('clock') ~ ')' %}
    {% do write_script(build, [
        create_scratch_table(scratch('clock'), 'select ' ~ utc_now() ~ ' as curator_stamp'),
        create_scratch_table(scratch('changes'), changes_query(build, model_rows(build, scratch('model')), is_late)),
        mark_reused_keys(build) if type.can_reuse_keys else '',
        open_left(type) ~ gather_changes(build, stamp),
        keep_changed_versions(build, stamp) ~ update_rows(build, stamp) ~ fill_rows(build) ~ insert_rows(build, stamp) ~ end_changed_records(build, stamp),
        note_successors(type, stamp, followed_rows(type, stamp, true)) if may_have_successors(type) else '',
        choose_rows_to_shape(build, stamp) ~ find_purges(type, stamp) ~ follow_precedents(type, stamp, build.status.precedents, true) if type.purge_by_age else '',
        find_accident(type, stamp) ~ record_verdicts(type, stamp) ~ set_flags(type, stamp, of_all_rows=false),
        '-- The next build tells the marts and the operator what was judged.',
        update_status(type.name, ["judged_under = 'script'", 'last_noted_at_utc = ' ~ stamp]),
        drop_statements(['clock', 'changes', 'left', 'followed']),
    ]) %}
{% endmacro %}


{% macro write_load_script(build) %}
    {% if runner_request().skip_scripts %}{{ return(none) }}{% endif %}
    {% set table = build.type.table %}
    {% do write_script(build, [
        unless_table_exists(table, create_type_table(build, table)),
        fill_table(build, table, utc_now()) ~ ' where not exists (select 1 from ' ~ table ~ ');',
        index_type(build, table),
    ]) %}
{% endmacro %}
