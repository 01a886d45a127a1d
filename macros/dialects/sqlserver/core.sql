{# Text is compared as bytes: = ignores trailing spaces and, in most collations, letter case. #}
{% macro sqlserver__rows_differ(left, right, columns) %}
    {% set sides = [] %}
    {% for side in (left, right) %}
        {% set values = [] %}
        {% for column in columns %}
            {% do values.append(sqlserver__comparable({'sql': side ~ '.' ~ column.sql, 'collation': column.collation})) %}
        {% endfor %}
        {% do sides.append('select ' ~ values | join(', ')) %}
    {% endfor %}
    {{ return('exists (' ~ sides | join('\n except ') ~ ')') }}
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
