{# What `curator add` reads of MES's catalog. runner/mes_curator/ops/adding/catalog.py is the other half. #}

{# Three queries, however many tables there are. By default the schema is the one that the vars name. #}
{% macro mes_catalog(in_database=none, in_schema=none) %}
    {% do check_protocol() %}
    {% set settings = curator_settings() %}
    {% set place = [in_database or settings.mes_database, in_schema or settings.mes_schema] %}
    {% set tables = catalog_rows(session_settings(settings) ~ catalog_tables_query(*place)) %}
    {% set columns = catalog_rows(catalog_columns_query(*place)) %}
    {% set keys = catalog_rows(catalog_keys_query(*place)) %}
    {% set time_types = [] %}
    {% for data_type in columns | map(attribute=2) | unique(case_sensitive=true) if is_time_type(data_type) %}
        {% do time_types.append(data_type) %}
    {% endfor %}
    {% do answer_runner({
        'database': place[0],
        'schema': place[1],
        'found': {'tables': tables, 'columns': columns, 'keys': keys, 'time_types': time_types},
        'delete_log': [settings.delete_log_database, settings.delete_log_schema, settings.delete_log_table],
        'change_columns': settings.change_columns,
        'renamed_columns': reserved_columns(),
        'departure_columns': history_fields('departures') | list,
        'longest_name': longest_table_name(),
        'is_case_sensitive': target.type == 'postgres',
        'hides_tables': target.type == 'sqlserver',
    }) %}
{% endmacro %}


{# The number of rows in each of `names`, in one query. It stops counting a table at `most`. #}
{% macro count_mes_rows(in_database, in_schema, names, most) %}
    {% set counts = [] %}
    {% for name in names %}
        {# The count need not be exact, so it locks no row. #}
        {% set rows = first_rows_of(api.Relation.create(in_database, in_schema, name) ~ (' with (nolock)' if target.type == 'sqlserver' else ''), most) %}
        {% do counts.append('select ' ~ loop.index0 ~ ' as table_number, count(*) as row_count from (' ~ rows ~ ') as counted') %}
    {% endfor %}
    {% set sql = session_settings(curator_settings()) ~ counts | join('\nunion all\n') ~ '\norder by table_number' %}
    {% do answer_runner(catalog_rows(sql) | map('last') | list) %}
{% endmacro %}


{# As lists, since dbt's rows have no form in JSON. #}
{% macro catalog_rows(sql) %}
    {{ return(query_rows(sql) | map('list') | list) }}
{% endmacro %}


{#
    Rows of (table, kind, rows, can_read, comment, parent). The kind is table or view. `rows` comes from
    statistics, and is null where there are none. A partition has the name of its table as `parent`.
#}
{% macro catalog_tables_query(in_database, in_schema) %}
    {{ return(adapter.dispatch('catalog_tables_query', 'mes_curator')(in_database, in_schema)) }}
{% endmacro %}

{# Rows of (table, column, type, is_nullable, comment), in column order. #}
{% macro catalog_columns_query(in_database, in_schema) %}
    {{ return(adapter.dispatch('catalog_columns_query', 'mes_curator')(in_database, in_schema)) }}
{% endmacro %}

{#
    Rows of (table, index, is_primary, column), in key order, for each primary key and each unique index that
    holds for every row. What an index computes is not given as a column's name.
#}
{% macro catalog_keys_query(in_database, in_schema) %}
    {{ return(adapter.dispatch('catalog_keys_query', 'mes_curator')(in_database, in_schema)) }}
{% endmacro %}
