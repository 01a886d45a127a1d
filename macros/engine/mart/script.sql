{# Leaves a mart's statements in target/run, as a script that a SQL client can run once the build has ended. #}
{% macro write_mart_script(mart, purpose, statements) %}
    {% if runner_request().skip_scripts %}{{ return(none) }}{% endif %}
    {% do write(as_script(
        ['-- The build of ' ~ model.name ~ '. ' ~ purpose, '-- Running this does not record how far the mart has read its inputs.'],
        [mart.lock] + statements
    )) %}
{% endmacro %}


{% macro write_rebuild_script(mart) %}
    {% do write_mart_script(mart, 'It replaces every row.', [
        create_scratch_view(scratch('model'), mart.sql),
        delete_all_rows(mart.table),
        fill_mart(mart, mart.table),
        'drop view ' ~ scratch('model') ~ ';',
        ask_readers_to_rebuild(mart),
    ]) %}
{% endmacro %}
