{# What PostgreSQL and DuckDB have in common. #}

{% macro default__timestamp_literal(value) %}
    {{ return("timestamp '" ~ value.isoformat(' ', 'microseconds') ~ "'") }}
{% endmacro %}

{% macro default__earliest_time() %}
    {{ return("timestamp '-infinity'") }}
{% endmacro %}

{% macro default__text_literal(value) %}
    {{ return("'" ~ value | replace("'", "''") ~ "'") }}
{% endmacro %}

{% macro default__boolean_literal(value) %}
    {{ return('true' if value else 'false') }}
{% endmacro %}

{% macro default__column_type(name) %}
    {{ return('double precision' if name == 'double' else name) }}
{% endmacro %}

{% macro default__single_precision_type() %}
    {{ return('real') }}
{% endmacro %}

{% macro default__add_minutes(time, minutes) %}
    {{ return('(' ~ time ~ ' + (' ~ minutes ~ ") * interval '1 minute')") }}
{% endmacro %}

{% macro default__seconds_between(earlier, later) %}
    {{ return('extract(epoch from (' ~ later ~ ' - ' ~ earlier ~ '))') }}
{% endmacro %}

{% macro default__own_text(value) %}
    {{ return('cast(' ~ value ~ ' as text)') }}
{% endmacro %}

{% macro default__matches_pattern(text, pattern) %}
    {{ return('lower(' ~ text ~ ') like lower(' ~ text_literal(pattern | replace('!', '!!')) ~ ") escape '!'") }}
{% endmacro %}

{% macro default__by_catalog(relations) %}
    {{ return([relations]) }}
{% endmacro %}

{% macro default__storable_values(columns, prefix) %}
    {% set values = [] %}
    {% for column in columns %}{% do values.append(converted_value(column, prefix)) %}{% endfor %}
    {{ return(values) }}
{% endmacro %}

{% macro default__value_as_text(value, column) %}
    {{ return('cast(' ~ value ~ ' as text)') }}
{% endmacro %}

{% macro default__typed_literal(text, data_type, collation) %}
    {{ return('cast(' ~ text_literal(text) ~ ' as ' ~ data_type ~ ')') }}
{% endmacro %}

{# Each text comes with its length, so that no two rows give the same string. #}
{% macro default__numbered_hash(texts) %}
    {% set parts = [] %}
    {% for label, text in texts.items() %}{% do parts.append("coalesce('" ~ label ~ "' || length(" ~ text ~ ") || ':' || " ~ text ~ ", '')") %}{% endfor %}
    {% set joined = parts | join('\n        || ') %}
    {% set hash = 'left(' ~ ("encode(sha256(convert_to(" ~ joined ~ ", 'UTF8')), 'hex')" if target.type == 'postgres'
        else 'sha256(' ~ joined ~ ')') ~ ', 32)' %}
    {{ return(hash ~ " || '-' || row_number() over (partition by " ~ hash ~ ')') }}
{% endmacro %}

{% macro default__sorts(columns, sign, values) %}
    {{ return('(' ~ columns | join(', ') ~ ') ' ~ sign ~ ' (' ~ values | join(', ') ~ ')') }}
{% endmacro %}

{% macro default__first_rows_of(rows, most) %}
    {{ return('select 1 as one from ' ~ rows ~ ' limit ' ~ most) }}
{% endmacro %}

{% macro default__snapshot_of(relation) %}
    {{ return(none) }}
{% endmacro %}

{% macro default__unseen_row_tests(types) %}
    {{ return({}) }}
{% endmacro %}

{% macro default__see_all_rows(relations) %}{% endmacro %}

{% macro default__with_model(model_sql, query) %}
    with curator_model as (
    {{ modules.re.sub(';\\s*$', '', model_sql) }}
    )
    {{ query }}
{% endmacro %}

{% macro default__scratch(name) %}
    {{ return('curator_' ~ name) }}
{% endmacro %}

{% macro default__create_scratch_view(name, sql) %}
    create temporary view {{ name }} as
    {{ sql }}
    ;
{% endmacro %}

{% macro default__create_scratch_table(name, sql) %}
    create temporary table {{ name }} as {{ sql }};
{% endmacro %}

{% macro default__drop_scratch() %}
    drop view curator_model; drop table if exists curator_batch; drop table if exists curator_changes; drop table if exists curator_returned;
{% endmacro %}

{% macro default__prefer_key_lookups(table, batch) %}{% endmacro %}

{% macro default__join_without_loops() %}{% endmacro %}

{% macro default__make_room_for_all_rows() %}{% endmacro %}

{% macro default__create_filled_table(build) %}
    {{ return(none) }}
{% endmacro %}

{% macro default__bulk_load_hint() %}{% endmacro %}

{% macro default__one_off_hint() %}{% endmacro %}

{% macro default__can_read_a_row_twice() %}
    {{ return(false) }}
{% endmacro %}

{% macro default__is_read_under_locks(database) %}
    {{ return(false) }}
{% endmacro %}

{% macro default__update_statistics(table) %}{% endmacro %}

{% macro default__add_column(table, name, definition) %}
    alter table {{ table }} add column {{ name }} {{ modules.re.sub(' null$', '', definition) }};
{% endmacro %}

{% macro default__rename_column(table, old, new) %}
    alter table {{ table }} rename column {{ old.sql }} to {{ new.sql }};
{% endmacro %}

{% macro default__create_keyless_table(table, definitions) %}
    create table {{ table }} ({{ definitions | join(', ') }});
{% endmacro %}

{% macro default__identify_rows(table) %}{% endmacro %}

{% macro default__upgrade_tables(tables) %}{% endmacro %}

{% macro default__begin_statement() %}{% endmacro %}

{% macro default__lock_state() %}{% endmacro %}

{% macro default__create_schema_statement(name) %}
    create schema if not exists {{ quote_name(name) }};
{% endmacro %}

{% macro default__blockers_query(types) %}
    {{ return(none) }}
{% endmacro %}

{% macro default__unless_table_exists(table, create) %}
    {{ return(create | replace('create table', 'create table if not exists', 1)) }}
{% endmacro %}
