{#
    The columns of several relations at once, as {label: {lower-case name: column}}, in table
    order. A relation that is none or does not exist has no columns. dbt's own lookup takes a query
    a table, and drops lengths and collations. `before` is SQL to send in the same round trip.

    A column's `type` is one that a curated table can hold. `is_converted` says that the column has
    another, which MES defines. `is_filtered` says that row security hides rows of its table from
    this login, and `is_masked` that the login sees made-up values in it.
#}
{% macro read_columns(relations, before='', begins=false) %}
    {% set found, wanted = {}, {} %}
    {% for label, relation in relations.items() %}
        {% do found.update({label: {}}) %}
        {% if relation is not none %}
            {% do wanted.update({label: relation}) %}
        {% endif %}
    {% endfor %}
    {% set rows = [] %}
    {% for group in by_catalog(wanted) %}
        {% set sql = (before if loop.first else '') ~ columns_query(group) %}
        {% set answer = begin_with(sql, fetch=true) if begins and loop.first else query_rows(sql) %}
        {% do rows.extend(fromjson(answer[0][0]) if answer and answer[0] | length == 1 else answer) %}
    {% endfor %}
    {% for label, name, data_type, is_nullable, collation, is_converted, is_filtered, is_masked in rows %}
        {% set columns = found[label] %}
        {% do columns.update({(twin_key(name) if name | lower in columns else name | lower): {
            'name': name,
            'sql': '"' ~ name | replace('"', '""') ~ '"',
            'type': data_type,
            'is_nullable': is_nullable == 1,
            'collation': collation or none,
            'is_converted': is_converted == 1,
            'is_filtered': is_filtered == 1,
            'is_masked': is_masked == 1,
        }}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# Of two columns whose names differ only in letter case, the second gets this key, which no name has. #}
{% macro twin_key(name) %}
    {{ return('Twin ' ~ name) }}
{% endmacro %}


{# A column as a value of its `type`, which a curated column of that type can be compared with. #}
{% macro converted_value(column, prefix) %}
    {{ return('cast(' ~ prefix ~ column.sql ~ ' as ' ~ column.type ~ ')' if column.get('is_converted') else prefix ~ column.sql) }}
{% endmacro %}


{# The columns that the curator adds to a curated table. #}
{% macro curator_columns() %}
    {{ return(['curated_at_utc', 'is_deleted', 'deleted_at_utc', 'delete_context']) }}
{% endmacro %}


{# Those, and the ones that it adds to a model's rows on their way. A MES column of such a name gets mes_ in front. #}
{% macro reserved_columns() %}
    {{ return(curator_columns() + ['curator_action', 'curator_departure', 'curator_is_late', 'curator_stamp']) }}
{% endmacro %}


{% macro quote_name(name) %}
    {{ return('"' ~ name | replace('"', '""') ~ '"') }}
{% endmacro %}


{# The rows of the last statement in `sql`. #}
{% macro query_rows(sql) %}
    {{ return(adapter.execute(sql, auto_begin=false, fetch=true)[1].rows) }}
{% endmacro %}


{# `rows` is what follows `from`. #}
{% macro count_rows(rows, before='') %}
    {{ return(query_rows(before ~ 'select count(*) as row_count from ' ~ rows)[0][0] | int) }}
{% endmacro %}
