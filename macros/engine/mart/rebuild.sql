{# Replaces all the rows of a mart's table, and its columns if need be. Its grants and the views on it stay. #}

{% macro rebuild_mart(mart) %}
    {% set table, view = mart.table, scratch('model') %}
    {% set wanted = read_columns({'model': view}, before='' if can_stage_scratch() else create_scratch_view(view, at_time(sql, mart.get('now')))).model %}
    {% set is_reshaped = needs_reshaping(mart.columns, wanted) %}
    {% set causes = trace_causes(mart, wanted) %}
    {% if causes.before %}{% do adapter.execute(causes.before) %}{% endif %}
    {% set listed = mart.meta.get('indexes', []) %}
    {% set all_indexes = mart_indexes(mart.meta) %}
    {% if is_reshaped and mart.load_table %}
        {% set rename = sqlserver_rename_table(mart.load_table, table) %}
        {% set swap = sqlserver_replace_table(table, rename) if mart.columns else rename %}
        {% do adapter.execute(fill_mart(mart, mart.load_table) ~ index_mart(mart.load_table, all_indexes) ~ swap) %}
        {% set refill = '' %}
    {% else %}
        {% set indexes = index_mart(table, all_indexes) if is_reshaped else add_indexes(table, listed) %}
        {% set refill = refill_table(table, mart.columns, wanted, fill_mart(mart, table)) ~ indexes %}
    {% endif %}
    {% do write_mart_script(mart, 'It replaces every row.', [
        create_scratch_view(view, sql), delete_all_rows(table), fill_mart(mart, table), 'drop view ' ~ view ~ ';', ask_readers_to_rebuild(mart),
    ]) %}
    {% set statements %}
        {{ refill }}
        {{ finish_rebuild(table) }}
        {{ causes.after }}
        {{ drop_scratch() }}
        {{ ask_readers_to_rebuild(mart) }}
        {{ restart_change_log(mart) }}
        select count(*) as row_count, {{ causes.count }} as recorded from {{ table }}
    {% endset %}
    {% set rows, recorded = query_rows(statements)[0] | map('int') %}
    {{ return(dict(restated_by(mart, recorded), rows=rows, is_rebuilt=true, is_reshaped=is_reshaped)) }}
{% endmacro %}


{# Makes the model's view before the transaction, as dialects/sqlserver/staging.sql says. Returns the empty table for new columns, or none. #}
{% macro stage_mart(mart) %}
    {% set wanted = read_columns({'model': scratch('model')}, before=sqlserver_claim_scratch() ~ create_scratch_view(scratch('model'), sql)).model %}
    {% if not needs_reshaping(mart.columns, wanted) %}
        {{ return(none) }}
    {% endif %}
    {% do adapter.execute(create_mart_table(sqlserver_load_table(), wanted)) %}
    {{ return(sqlserver_load_table()) }}
{% endmacro %}


{% macro fill_mart(mart, table) %}
    {{ join_by_index() if mart.key }}
    insert into {{ table }}{{ bulk_load_hint() }} select * from {{ scratch('model') }};
    {{ join_freely() if mart.key }}
{% endmacro %}


{#
    The SQL that empties `table`, gives it the `wanted` columns in place of those `existing`, and runs `fill`.
    A new table is created at once, and so is a reshaped one on SQL Server, which compiles a batch
    against the tables as they are when it arrives.
#}
{% macro refill_table(table, existing, wanted, fill) %}
    {% if not existing %}
        {% do adapter.execute(create_mart_table(table, wanted)) %}
        {{ return(fill) }}
    {% elif not needs_reshaping(existing, wanted) %}
        {{ return(delete_all_rows(table) ~ fill) }}
    {% endif %}
    {{ return(adapter.dispatch('reshape_mart', 'mes_curator')(table, existing, wanted, fill)) }}
{% endmacro %}


{# A column that has a type of MES counts: it would be dropped with MES's schema. #}
{% macro needs_reshaping(existing, wanted) %}
    {{ return(column_definitions(wanted) != column_definitions(existing) or has_type_of_mes(existing)) }}
{% endmacro %}


{% macro has_type_of_mes(columns) %}
    {{ return(columns.values() | selectattr('is_converted') | list | length > 0) }}
{% endmacro %}


{% macro create_mart_table(table, columns) %}
    create table {{ table }} ({{ column_definitions(columns) | join(', ') }});
    {{ identify_rows(table) }}
{% endmacro %}


{% macro delete_all_rows(table) %}
    {{ identify_rows(table) }}
    delete from {{ table }};
{% endmacro %}


{% macro column_definitions(columns) %}
    {% set definitions = [] %}
    {% for column in columns.values() %}
        {% do definitions.append(column.sql ~ ' ' ~ column_definition(column, false)) %}
    {% endfor %}
    {{ return(definitions) }}
{% endmacro %}


{# Whether `columns` has the names of `first` as its first ones, in the same order. #}
{% macro begins_with_columns(columns, first) %}
    {% set names = first.values() | map(attribute='name') | list %}
    {{ return((columns.values() | map(attribute='name') | list)[:names | length] == names) }}
{% endmacro %}
