{#
    SQL Server's SQL, with the files beside this one. A few clauses are dispatched a second
    time, to a default__ macro, so that a project can replace them with a sqlserver__ one of its own.
#}

{% macro sqlserver__utc_now() %}
    {{ return('cast(sysutcdatetime() as datetime2(6))') }}
{% endmacro %}

{% macro sqlserver__timestamp_literal(value) %}
    {{ return("cast('" ~ value.isoformat('T', 'microseconds') ~ "' as datetime2(6))") }}
{% endmacro %}

{% macro sqlserver__earliest_time() %}
    {{ return(timestamp_literal(modules.datetime.datetime.min)) }}
{% endmacro %}

{% macro sqlserver__text_literal(value) %}
    {{ return("N'" ~ value | replace("'", "''") ~ "'") }}
{% endmacro %}

{% macro sqlserver__boolean_literal(value) %}
    {{ return('1' if value else '0') }}
{% endmacro %}

{% macro sqlserver__column_type(name) %}
    {% set spellings = {'text': 'nvarchar(max)', 'double': 'float', 'boolean': 'bit', 'timestamp': 'datetime2(6)'} %}
    {{ return(spellings.get(name, 'n' ~ name if name.startswith('varchar') else name)) }}
{% endmacro %}

{% macro sqlserver__add_minutes(time, minutes) %}
    {{ return('dateadd(minute, ' ~ minutes ~ ', ' ~ time ~ ')') }}
{% endmacro %}

{% macro sqlserver__seconds_between(earlier, later) %}
    {{ return('(datediff_big(millisecond, ' ~ earlier ~ ', ' ~ later ~ ') / 1000.0)') }}
{% endmacro %}

{% macro sqlserver__own_text(value) %}
    {{ return('cast(' ~ value ~ ' as nvarchar(max)) collate database_default') }}
{% endmacro %}

{% macro sqlserver__matches_pattern(text, pattern) %}
    {{ return('lower(' ~ text ~ ') collate Latin1_General_BIN2 like lower(' ~ text_literal(pattern | replace('[', '[[]')) ~ ')') }}
{% endmacro %}

{% macro sqlserver__parsed_key(text, column) %}
    {%- if column.collation -%}
        {{ text }} collate {{ column.collation }}
    {%- else -%}
        try_cast(nullif({{ text }}, '') as {{ column.type }})
    {%- endif -%}
{% endmacro %}

{# The cast also sheds IDENTITY and alias types, which exist only in the MES database. #}
{% macro sqlserver__storable_values(columns, prefix) %}
    {% set stored_as = {
        'rowversion': 'binary(8)', 'text': 'varchar(max)', 'ntext': 'nvarchar(max)', 'xml': 'nvarchar(max)',
        'image': 'varbinary(max)', 'geography': 'varbinary(max)', 'geometry': 'varbinary(max)', 'hierarchyid': 'varbinary(892)',
    } %}
    {% set values = [] %}
    {% for column in columns %}
        {% do values.append(
            'cast(' ~ prefix ~ column.sql ~ ' as ' ~ stored_as.get(column.type, column.type) ~ ')' if column.type else prefix ~ column.sql
        ) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}

{# Text is compared as bytes: = ignores trailing spaces and, in most collations, letter case. #}
{% macro sqlserver__rows_differ(left, right, columns) %}
    {% set sides = [] %}
    {% for side in (left, right) %}
        {% set values = [] %}
        {% for column in columns %}
            {% set value = side ~ '.' ~ column.sql %}
            {% do values.append('cast(cast(' ~ value ~ ' as nvarchar(max)) as varbinary(max))' if column.collation else value) %}
        {% endfor %}
        {% do sides.append('select ' ~ values | join(', ')) %}
    {% endfor %}
    {{ return('exists (' ~ sides | join('\n except ') ~ ')') }}
{% endmacro %}

{% macro sqlserver__first_rows_of(rows, most) %}
    {{ return('select top (' ~ most ~ ') 1 as one from ' ~ rows) }}
{% endmacro %}

{# The plant's transactions come first: the curator gives up on a lock, and loses a deadlock. #}
{% macro sqlserver__session_settings(settings) %}
    set nocount on;
    set xact_abort on;
    set deadlock_priority low;
    set lock_timeout {{ (settings.lock_timeout_seconds * 1000) | int }};
{% endmacro %}

{# Without the table lock, every row is logged, whatever the recovery model. #}
{% macro sqlserver__bulk_load_hint() %}
    {{ return(' with (tablock)') }}
{% endmacro %}

{% macro sqlserver__can_read_a_row_twice() %}
    {{ return(true) }}
{% endmacro %}

{# A replica reads from snapshots whatever its setting. A database that is not listed counts as read under locks. #}
{% macro sqlserver__is_read_under_locks(database) %}
    {% set sql %}
        select count(*) as has_snapshots from sys.databases
        where name = {{ text_literal(database) }}
            and (is_read_committed_snapshot_on = 1 or cast(databasepropertyex(name, 'Updateability') as nvarchar(20)) = N'READ_ONLY')
    {% endset %}
    {{ return(query_rows(sql)[0][0] == 0) }}
{% endmacro %}

{# The scan's text is new each minute, and MES shares the cache that its plan would be kept in. #}
{% macro sqlserver__one_off_hint() %}
    {{ return('\noption (recompile)') }}
{% endmacro %}

{% macro sqlserver__add_column(table, name, definition) %}
    alter table {{ table }} add {{ name }} {{ definition }}{{ adapter.dispatch('for_old_rows', 'mes_curator')() if ' default ' in definition }};
{% endmacro %}

{% macro default__for_old_rows() %}
    {{ return(' with values') }}
{% endmacro %}

{% macro sqlserver__widen_column(table, column, build) %}
    {{ return(adapter.dispatch('alter_indexed_column', 'mes_curator')(table, column, build)) }}
{% endmacro %}

{% macro default__alter_indexed_column(table, column, build) %}
    {{ sqlserver_drop_own_indexes(build, table, column) }}
    alter table {{ table }} alter column {{ column.sql }}
        {{ column_definition(column, table.identifier == build.type.table.identifier and column in build.output.key) }};
{% endmacro %}

{% macro sqlserver__rename_column(table, old, new) %}
    exec sp_rename {{ text_literal(table.include(database=false) ~ '.' ~ old.sql) }}, {{ text_literal(new.name) }}, 'COLUMN';
{% endmacro %}

{% macro sqlserver__lock_state() %}
    declare @granted int;
    exec @granted = sp_getapplock @Resource = {{ text_literal('mes_curator ' ~ target.schema) }}, @LockMode = 'Exclusive';
    if @granted < 0 throw 50000, 'Another session is creating the state tables, and did not finish within the lock timeout.', 1;
{% endmacro %}

{% macro sqlserver__create_schema_statement(name) %}
    exec({{ text_literal('create schema ' ~ quote_name(name)) }});
{% endmacro %}

{#
    The sessions that have locked a type's tables, in either database, for as long as a build waits. In a
    database with snapshots, only a change of schema stops a read. Needs VIEW SERVER STATE.
#}
{% macro sqlserver__blockers_query(types) %}
    {%- set rows = [(none, state_table('staging_write_status'), 0)] %}
    {%- for type in types %}
        {%- do rows.append((type.name, type.table, 0)) %}
        {%- for relation in type.reads %}{% do rows.append((type.name, relation, 1)) %}{% endfor %}
    {%- endfor %}
    select distinct
        concat(
            'session ', sessions.session_id, ' of ', sessions.login_name, ' from ', sessions.host_name,
            ' (', locks.request_mode, ' on ', listed.table_name, case when listed.is_in_mes = 1 then ', in MES' end, ')'
        ) as blocker,
        listed.staging_type_id
    from (values
        {%- for name, relation, is_in_mes in rows %}
        ({{ text_literal(name) if name else 'null' }}, {{ text_literal(relation.identifier) }}, {{ is_in_mes }},
            db_id({{ text_literal(relation.database) }}), object_id({{ text_literal(relation | string) }})){{ ',' if not loop.last }}
        {%- endfor %}
    ) as listed (staging_type_id, table_name, is_in_mes, database_id, table_id)
    inner join sys.dm_tran_locks as locks
        on locks.resource_database_id = listed.database_id and locks.resource_associated_entity_id = listed.table_id
    inner join sys.dm_tran_active_transactions as transactions on transactions.transaction_id = locks.request_owner_id
    inner join sys.dm_exec_sessions as sessions on sessions.session_id = locks.request_session_id
    left join sys.databases as databases on databases.database_id = listed.database_id
    where locks.resource_type = 'OBJECT' and locks.request_status = 'GRANT' and sessions.session_id <> @@spid
        and transactions.transaction_begin_time <= dateadd(second, -{{ curator_settings().lock_timeout_seconds | int }}, getdate())
        and case
            when locks.request_mode = 'Sch-M' then 1
            when locks.request_mode in ('Sch-S', 'IS') then 0
            when listed.is_in_mes = 0 then 1
            when locks.request_mode in ('IX', 'SIX', 'X') and coalesce(databases.is_read_committed_snapshot_on, 0) = 0 then 1
        end = 1
{% endmacro %}

{% macro sqlserver__unless_table_exists(table, create) %}
    if object_id({{ text_literal(table | string) }}) is null exec({{ text_literal(create) }});
{% endmacro %}
