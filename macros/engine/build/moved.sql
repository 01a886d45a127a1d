{#
    An edit of a key need not bring a new stamp. The old key then leaves, and no window has the new one. So the rows
    of MES that have the stamp of a key that has left are fetched too.
    Returns how many rows it inserted.
#}
{% macro insert_moved_rows(build) %}
    {% set type, moved = build.type, scratch('moved') %}
    {% set stamp = output_column(build, type.change_column) %}
    {% if build.window.reads_all or not stamp or not can_name_model(build.model_sql) %}
        {{ return(0) }}
    {% endif %}
    {% set old_stamps %}
        select curated.{{ stamp.sql }} from {{ scratch('left') }} as gone
        inner join {{ type.table }} as curated on {{ same_key(type, 'curated', 'gone') }}
        where curated.{{ stamp.sql }} < {{ window_start(build.window) }} and (gone.evidence <> 'log' or {{ is_key_edit('gone.delete_context') }})
    {% endset %}
    {% if not count_rows('(' ~ old_stamps ~ ') as stamps') %}
        {{ return(0) }}
    {% endif %}

    {% set query %}
        select * from curator_model as again
        where again.{{ stamp.sql }} in ({{ old_stamps }}) and ({{ is_in_step(build, 'again.') or '1 = 1' }})
            and not exists (select 1 from {{ type.table }} as curated where {{ is_row_of_model(build, 'again') }})
    {% endset %}
    {% do adapter.execute(create_scratch_table(moved, 'select * from ' ~ scratch('model') ~ ' where 1 = 0')) %}
    {% set fetch = insert_query(moved, with_model(model_over_all_of_mes(build), query)) %}
    {% set count = count_rows(moved, before=fetch ~ insert_rows(build, timestamp_literal(build.stamp), moved, '1 = 1')) %}
    {% do drop_scratch_tables(['moved']) %}
    {{ return(count) }}
{% endmacro %}
