{#
    Leaves a build's statements in target/run, as a script that a SQL client can run. It differs from the build
    where a later run would otherwise do harm: it stamps rows with the clock, and leaves the mark alone.
#}
{% macro write_script(build, statements) %}
    {% set heading = [
        '-- The build of ' ~ build.type.name ~ ' at ' ~ build.window.now.isoformat(' ', 'seconds') ~ ' UTC. It reads ' ~ window_in_words(build.window) ~ '.',
        '-- Running this writes the rows of that window that differ now. It keeps their versions, but it does not raise the mark, and it brakes and holds no delete.',
    ] %}
    {% set opening = [lock_type(build.type), see_all_rows(build.type.reads), create_scratch_view(scratch('model'), build.model_sql)] %}
    {% do write(as_script(heading, opening + statements + ['drop view ' ~ scratch('model') ~ ';'])) %}
{% endmacro %}


{% macro as_script(heading, statements) %}
    {% set comments = (heading + ['-- To look without writing, make the last line a rollback.']) | join('\n') %}
    {{ return(([comments, 'begin transaction;'] + statements + ['commit;']) | map('trim') | select | join('\n\n') ~ '\n') }}
{% endmacro %}


{% macro write_merge_script(build, is_late) %}
    {% if runner_request().skip_scripts %}{{ return(none) }}{% endif %}
    {# A version has to end at the very time at which its successor starts, so the clock is read once a row. #}
    {% set changes, stamp = scratch('changes'), 'changes.curator_stamp' %}
    {% do write_script(build, [
        create_scratch_table(changes, changes_query(build, model_rows(build, scratch('model')), is_late, 'batch.*, ' ~ utc_now() ~ ' as curator_stamp')),
        keep_changed_versions(build, stamp),
        update_rows(build, stamp),
        insert_rows(build, stamp),
        flag_rows(build, stamp) if build.type.deletes else '',
        end_changed_records(build, 'ending.curator_stamp'),
        record_verdicts(build, utc_now()) if build.type.deletes else '',
        'drop table ' ~ changes ~ ';',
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
