{#
    What differs between databases. Where the SQL is short, one macro has it for all three, in a file beside this one.
    What one database alone needs is in its folder, and does nothing on the others. The macros below are long on
    each database, so they dispatch to its folder.

    A few clauses of T-SQL dispatch to a default__ macro, so that a project can replace them with a sqlserver__ one of its own.
#}

{# Text as a value of `column`'s type, or null when it is not one. #}
{% macro parsed_key(text, column) %}
    {{ return(adapter.dispatch('parsed_key', 'mes_curator')(text, column)) }}
{% endmacro %}

{# Whether two rows differ at all in `columns`: null, letter case and trailing spaces count. #}
{% macro rows_differ(left, right, columns) %}
    {{ return(adapter.dispatch('rows_differ', 'mes_curator')(left, right, columns)) }}
{% endmacro %}

{#
    Rows of (label, name, type, is_nullable, collation, is_converted, is_filtered, is_masked) for {label: relation},
    in column order. One cell may hold them all, as JSON.
#}
{% macro columns_query(relations) %}
    {{ return(adapter.dispatch('columns_query', 'mes_curator')(relations)) }}
{% endmacro %}

{# An index that is not unique, and the `included` columns, may be left out where the database has no use for them. #}
{% macro create_index_if_missing(table, name, columns, is_unique=false, included=[]) %}
    {{ return(adapter.dispatch('create_index_if_missing', 'mes_curator')(table, name, columns, is_unique, included)) }}
{% endmacro %}

{# The sessions that may have stopped a build of `types`, or none: rows of (text, the type or null for any). #}
{% macro blockers_query(types) %}
    {{ return(adapter.dispatch('blockers_query', 'mes_curator')(types)) }}
{% endmacro %}
