{# Fills a new table straight from the model, or with its first batch, and returns the outcome. The indexes come last: it is quicker. #}
{% macro first_load(build) %}
    {% do write_load_script(build) %}
    {% set type, table = build.type, build.load_table or build.type.table %}
    {% set filled = dict(type, columns=first_columns(type, build.output)) %}
    {% set fill = fill_table(build, table, timestamp_literal(build.stamp)) ~ ';' %}
    {% set load = ('' if build.load_table else create_type_table(build, table)) ~ fill %}
    {% set made = create_filled_table(build) %}
    {% if made %}
        {% set load = made.completion %}
    {% elif is_read_under_locks(type.source.database) %}
        {% if query_rows(load ~ bad_keys_query(build, table))[0][0] %}
            {% do refuse_bad_keys(type, query_rows('truncate table ' ~ table ~ ';' ~ fill ~ bad_keys_query(build, table))[0][0] | int) %}
        {% endif %}
        {% set load = '' %}
    {% endif %}
    {% set sql %}
        {{ load }}
        {{ index_type(dict(build, type=filled) if build.load and target.type == 'sqlserver' else build, table) }}
        {{ follow_table(build, filled.columns) | join('\n') }}
        {{ update_statistics(table, 'curated_at_utc') }}
        select {{ made.rows ~ ' as row_count' if made else 'count(*) as row_count from ' ~ table }}
    {% endset %}
    {% set count = query_rows(sql)[0][0] | int %}
    {% if build.load_table %}{% do adapter.execute(sqlserver_rename_table(table, type.table)) %}{% endif %}
    {% if build.status.versions_from %}
        {# The history of a table that was lost is still there. #}
        {% do adapter.execute(end_records(filled, timestamp_literal(build.stamp), type.table)) %}
    {% endif %}
    {{ return({'upserted': count, 'deleted': 0, 'is_first_load': true, 'is_reshaped': true}) }}
{% endmacro %}


{% macro fill_table(build, table, stamp) %}
    {%- set names = build.output.data | join(', ', attribute='sql') %}
    insert into {{ table }}{{ bulk_load_hint() }} ({{ names }}, curated_at_utc)
    select {{ names }}, {{ stamp }}
    from {{ model_rows(build, scratch('model')) }} as batch
{%- endmacro %}


{% macro create_type_table(build, table) %}
    create table {{ table }} (
        {%- for column in build.output.data %}
        {{ column.sql }} {{ column_definition(column, column in build.output.key) }},
        {%- endfor %}
        {%- for name, definition in own_columns(build.type.deletes).items() %}
        {{ name }} {{ definition }}{{ ',' if not loop.last }}
        {%- endfor %}
    );
{% endmacro %}


{% macro own_columns(with_flags) %}
    {% set columns = {'curated_at_utc': column_type('timestamp')} %}
    {% if with_flags %}
        {% do columns.update({
            'is_deleted': column_type('boolean') ~ ' default ' ~ boolean_literal(false),
            'deleted_at_utc': column_type('timestamp'),
            'delete_context': column_type('text'),
        }) %}
    {% endif %}
    {{ return(columns) }}
{% endmacro %}


{# Only the key has to have a value: MES may drop any other column later. #}
{% macro column_definition(column, is_key) %}
    {{ return(column.type ~ (' collate ' ~ column.collation if column.collation else '') ~ (' not null' if is_key else ' null')) }}
{% endmacro %}


{# Creates whichever is missing: the key, the change feed's index, the replica identity, and the indexes that searches need. #}
{% macro index_type(build, table) %}
    {%- for name, columns in type_indexes(build).items() %}
    {{ create_index_if_missing(table, build.type.table.identifier ~ '__' ~ name, columns, is_unique=name == 'key') }}
    {%- endfor %}
    {{ identify_rows(table) }}
{% endmacro %}


{# {the end of an index's name: its columns}. A sweep finds young rows by their stamp, and an edited key is found by its event. #}
{% macro type_indexes(build) %}
    {% set type = build.type %}
    {% set indexes = {'key': build.output.key | map(attribute='sql') | list, 'curated_at': ['curated_at_utc']} %}
    {#
        A first load has no columns yet, and leaves these to the first sweep: one sort costs less than an entry for each row of each batch.
        On SQL Server that sort could fill the log, so there a load in batches makes them while the table is small.
    #}
    {% set stamp, event = stamp_column(type, type.columns), event_column(type, type.columns) %}
    {% if holds_times(stamp) and not type.is_whole %}{% do indexes.update({'changed_at': [stamp.sql]}) %}{% endif %}
    {% if event and may_have_successors(type) and not type.is_bag %}{% do indexes.update({'happened_at': [event.sql]}) %}{% endif %}
    {{ return(indexes) }}
{% endmacro %}
