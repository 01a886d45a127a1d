{# What differs between databases. Each folder beside this file has one database's SQL, and default/ what two of them share. #}

{# A Python datetime as SQL. #}
{% macro timestamp_literal(value) %}
    {{ return(adapter.dispatch('timestamp_literal', 'mes_curator')(value)) }}
{% endmacro %}

{# A literal that no time is before. #}
{% macro earliest_time() %}
    {{ return(adapter.dispatch('earliest_time', 'mes_curator')()) }}
{% endmacro %}

{# A portable type (varchar(n), text, int, bigint, double, boolean, timestamp) as the database spells it. #}
{% macro column_type(name) %}
    {{ return(adapter.dispatch('column_type', 'mes_curator')(name)) }}
{% endmacro %}

{# Which of `real` and `float` is four bytes wide. #}
{% macro single_precision_type() %}
    {{ return(adapter.dispatch('single_precision_type', 'mes_curator')()) }}
{% endmacro %}

{% macro add_minutes(time, minutes) %}
    {{ return(adapter.dispatch('add_minutes', 'mes_curator')(time, minutes)) }}
{% endmacro %}

{% macro seconds_between(earlier, later) %}
    {{ return(adapter.dispatch('seconds_between', 'mes_curator')(earlier, later)) }}
{% endmacro %}

{# Whether the expression `text` matches `pattern`, in any letter case. Only % and _ are special in it. #}
{% macro matches_pattern(text, pattern) %}
    {{ return(adapter.dispatch('matches_pattern', 'mes_curator')(text, pattern)) }}
{% endmacro %}

{# Text as a value of `column`'s type, or null when it is not one. #}
{% macro parsed_key(text, column) %}
    {{ return(adapter.dispatch('parsed_key', 'mes_curator')(text, column)) }}
{% endmacro %}

{# For each MES column, an expression of a type that a curated table can hold. #}
{% macro storable_values(columns, prefix) %}
    {{ return(adapter.dispatch('storable_values', 'mes_curator')(columns, prefix)) }}
{% endmacro %}

{# `value`, which has the type of `column`, as text that loses nothing and that a cast reads back. #}
{% macro value_as_text(value, column) %}
    {{ return(adapter.dispatch('value_as_text', 'mes_curator')(value, column)) }}
{% endmacro %}

{# The inverse of value_as_text(), for a text that is at hand. #}
{% macro typed_literal(text, data_type, collation) %}
    {{ return(adapter.dispatch('typed_literal', 'mes_curator')(text, data_type, collation)) }}
{% endmacro %}

{# A hash of {label: SQL of a text or null}, a hyphen, and the row's number among those that have this hash. #}
{% macro numbered_hash(texts) %}
    {{ return(adapter.dispatch('numbered_hash', 'mes_curator')(texts)) }}
{% endmacro %}

{# Whether the `columns` sort before (<) or not before (>=) the `values`, in a form that an index serves. All are SQL. #}
{% macro sorts(columns, sign, values) %}
    {{ return(adapter.dispatch('sorts', 'mes_curator')(columns, sign, values)) }}
{% endmacro %}

{# A query with a row for each of the first `most` of `rows`, which is what follows a `from`. #}
{% macro first_rows_of(rows, most) %}
    {{ return(adapter.dispatch('first_rows_of', 'mes_curator')(rows, most)) }}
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

{# {label: relation}, split into those that one columns_query() can ask about. #}
{% macro by_catalog(relations) %}
    {{ return(adapter.dispatch('by_catalog', 'mes_curator')(relations)) }}
{% endmacro %}

{# The number of columns that a table has now. #}
{% macro column_count(relation) %}
    {{ return(adapter.dispatch('column_count', 'mes_curator')(relation)) }}
{% endmacro %}

{# Until the transaction ends, a query of `relations` fails where row security could hide rows from it. #}
{% macro see_all_rows(relations) %}
    {{ return(adapter.dispatch('see_all_rows', 'mes_curator')(relations)) }}
{% endmacro %}

{# `query`, in which curator_model names the rows of `model_sql`. It needs no right but to read. #}
{% macro with_model(model_sql, query) %}
    {{ return(adapter.dispatch('with_model', 'mes_curator')(model_sql, query)) }}
{% endmacro %}

{# Whether with_model() can take this SQL. #}
{% macro can_name_model(model_sql) %}
    {{ return(target.type != 'sqlserver' or sqlserver_named_query(model_sql) is not none) }}
{% endmacro %}

{# SQL of a text that stands for the rows of `relation` that are committed now. None where the database cannot say. #}
{% macro snapshot_of(relation) %}
    {{ return(adapter.dispatch('snapshot_of', 'mes_curator')(relation)) }}
{% endmacro %}

{# For those of the `types` that it can: {name: a test of a MES row, false only if the row is as the type's last_snapshot saw it}. #}
{% macro unseen_row_tests(types) %}
    {{ return(adapter.dispatch('unseen_row_tests', 'mes_curator')(types)) }}
{% endmacro %}

{# Time-outs and the like, for the connection of a build or of the runner. #}
{% macro session_settings(settings) %}
    {{ return(adapter.dispatch('session_settings', 'mes_curator')(settings)) }}
{% endmacro %}

{# The name of this build's `model` view, or of a temporary table such as `batch` or `changes`. #}
{% macro scratch(name) %}
    {{ return(adapter.dispatch('scratch', 'mes_curator')(name)) }}
{% endmacro %}

{% macro create_scratch_view(name, sql) %}
    {{ return(adapter.dispatch('create_scratch_view', 'mes_curator')(name, sql)) }}
{% endmacro %}

{% macro create_scratch_table(name, sql) %}
    {{ return(adapter.dispatch('create_scratch_table', 'mes_curator')(name, sql)) }}
{% endmacro %}

{% macro drop_scratch() %}
    {{ return(adapter.dispatch('drop_scratch', 'mes_curator')()) }}
{% endmacro %}

{# Keeps the planner from scanning a large `table` to join a small `batch`. #}
{% macro prefer_key_lookups(table, batch) %}
    {{ return(adapter.dispatch('prefer_key_lookups', 'mes_curator')(table, batch)) }}
{% endmacro %}

{# Until join_freely(). For a range of a growing table, which the planner takes for empty and would read again for each row. #}
{% macro join_without_loops() %}
    {{ return(adapter.dispatch('join_without_loops', 'mes_curator')()) }}
{% endmacro %}

{# Gives this transaction the memory to sort and join whole tables. #}
{% macro make_room_for_all_rows() %}
    {{ return(adapter.dispatch('make_room_for_all_rows', 'mes_curator')()) }}
{% endmacro %}

{% macro update_statistics(table) %}
    {{ return(adapter.dispatch('update_statistics', 'mes_curator')(table)) }}
{% endmacro %}

{# An index that is not unique, and the `included` columns, may be left out where the database has no use for them. #}
{% macro create_index_if_missing(table, name, columns, is_unique=false, included=[]) %}
    {{ return(adapter.dispatch('create_index_if_missing', 'mes_curator')(table, name, columns, is_unique, included)) }}
{% endmacro %}

{#
    Makes and fills the table of a first load. Returns its number of `rows`, and the SQL that completes it `after_indexes`.
    None, with nothing done, where an insert is as quick.
#}
{% macro create_filled_table(build) %}
    {{ return(adapter.dispatch('create_filled_table', 'mes_curator')(build)) }}
{% endmacro %}

{# Follows the table's name in an insert that fills it from empty. #}
{% macro bulk_load_hint() %}
    {{ return(adapter.dispatch('bulk_load_hint', 'mes_curator')()) }}
{% endmacro %}

{# Ends a query whose text is never sent again. #}
{% macro one_off_hint() %}
    {{ return(adapter.dispatch('one_off_hint', 'mes_curator')()) }}
{% endmacro %}

{# Whether any setting lets one query meet a row twice, when it is edited meanwhile. #}
{% macro can_read_a_row_twice() %}
    {{ return(adapter.dispatch('can_read_a_row_twice', 'mes_curator')()) }}
{% endmacro %}

{# Whether `database` has that setting: its readers take locks, and see no snapshot. #}
{% macro is_read_under_locks(database) %}
    {{ return(adapter.dispatch('is_read_under_locks', 'mes_curator')(database)) }}
{% endmacro %}

{# Existing rows get the definition's default. #}
{% macro add_column(table, name, definition) %}
    {{ return(adapter.dispatch('add_column', 'mes_curator')(table, name, definition)) }}
{% endmacro %}

{# The column `old` gets the name of the column `new`. #}
{% macro rename_column(table, old, new) %}
    {{ return(adapter.dispatch('rename_column', 'mes_curator')(table, old, new)) }}
{% endmacro %}

{# A table that has no unique index, and can still be updated while a publication includes it. #}
{% macro create_keyless_table(table, definitions) %}
    {{ return(adapter.dispatch('create_keyless_table', 'mes_curator')(table, definitions)) }}
{% endmacro %}

{# Of a curated table or its history. May drop the indexes that `build` makes: the build then creates them again. #}
{% macro widen_column(table, column, build) %}
    {{ return(adapter.dispatch('widen_column', 'mes_curator')(table, column, build)) }}
{% endmacro %}


{# Lets a table be updated while a publication includes it. Does nothing to a table that can be. #}
{% macro identify_rows(table) %}
    {{ return(adapter.dispatch('identify_rows', 'mes_curator')(table)) }}
{% endmacro %}

{# Gives curated tables that an earlier release made, or that a backup brought back, what a new one has. #}
{% macro upgrade_tables(tables) %}
    {% do adapter.dispatch('upgrade_tables', 'mes_curator')(tables) %}
{% endmacro %}

{# Opens a transaction, and runs `sql` in it. adapter.commit() ends it. #}
{% macro begin_with(sql, fetch=false) %}
    {% set result = adapter.execute(adapter.dispatch('begin_statement', 'mes_curator')() ~ sql, auto_begin=true, fetch=fetch) %}
    {{ return(result[1].rows if fetch else none) }}
{% endmacro %}

{# Makes those who create the state tables take turns, until the commit. #}
{% macro lock_state() %}
    {{ return(adapter.dispatch('lock_state', 'mes_curator')()) }}
{% endmacro %}

{% macro create_schema_statement(name) %}
    {{ return(adapter.dispatch('create_schema_statement', 'mes_curator')(name)) }}
{% endmacro %}

{# The sessions that may have stopped a build of `types`, or none: rows of (text, the type or null for any). #}
{% macro blockers_query(types) %}
    {{ return(adapter.dispatch('blockers_query', 'mes_curator')(types)) }}
{% endmacro %}

{# `create`, which is a statement that creates `table`, made to do nothing where the table exists. #}
{% macro unless_table_exists(table, create) %}
    {{ return(adapter.dispatch('unless_table_exists', 'mes_curator')(table, create)) }}
{% endmacro %}
