{#
    The columns of several relations in one query, as {label: {lower-case name: column}}, in table
    order. A relation that is none or does not exist has no columns. dbt's own lookup takes a query
    a table, and drops lengths and collations. `before` is SQL to send in the same round trip.
#}
{% macro read_columns(relations, before='') %}
    {% set found, wanted = {}, {} %}
    {% for label, relation in relations.items() %}
        {% do found.update({label: {}}) %}
        {% if relation is not none %}
            {% do wanted.update({label: relation}) %}
        {% endif %}
    {% endfor %}
    {% for label, name, data_type, is_nullable, collation in query_rows(before ~ columns_query(wanted)) %}
        {% do found[label].update({name | lower: {
            'name': name,
            'sql': '"' ~ name | replace('"', '""') ~ '"',
            'type': data_type,
            'is_nullable': is_nullable == 1,
            'collation': collation or none,
        }}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# The columns that the curator adds to a curated table. #}
{% macro curator_columns() %}
    {{ return(['curated_at_utc', 'is_deleted', 'deleted_at_utc', 'delete_context']) }}
{% endmacro %}


{% macro quote_name(name) %}
    {{ return('"' ~ name | replace('"', '""') ~ '"') }}
{% endmacro %}


{# The rows of the last statement in `sql`. #}
{% macro query_rows(sql) %}
    {{ return(adapter.execute(sql, auto_begin=false, fetch=true)[1].rows) }}
{% endmacro %}
