{# What differs between databases, and only `curator plan` needs. A DuckDB file has one process at a time, and no logins. #}

{% macro may_create_schemas() %}
    {% set test = {
        'postgres': "has_database_privilege(current_database(), 'create')::int",
        'sqlserver': "has_perms_by_name(quotename(db_name()), 'DATABASE', 'CREATE SCHEMA')",
    }.get(target.type, 1) %}
    {{ return(query_rows('select ' ~ test ~ ' as can_create')[0][0] == 1) }}
{% endmacro %}


{# On PostgreSQL also those in which it has been granted the right to create. #}
{% macro own_schemas() %}
    {{ return(query_rows({
        'postgres': "select nspname from pg_namespace where has_schema_privilege(oid, 'create') and nspname !~ '^(pg_|public$|information_schema$)'",
        'sqlserver': 'select name from sys.schemas where principal_id = database_principal_id()',
        'duckdb': 'select schema_name from duckdb_schemas() where database_name = current_database()',
    }[target.type]) | map(attribute=0) | list) }}
{% endmacro %}


{# Whether this login `sees_columns` of a MES table, and `reads_rows`. To ask a database that it may not enter is an error. #}
{% macro mes_rights(table) %}
    {% if target.type == 'duckdb' %}{{ return({'sees_columns': true, 'reads_rows': true}) }}{% endif %}
    {% set sql %}
        {%- if target.type == 'sqlserver' %}
        select has_dbaccess({{ text_literal(table.database) }}) as can_enter, has_perms_by_name({{ text_literal(table | string) }}, 'OBJECT', 'SELECT') as can_read
        {%- else %}
        select 1 as can_enter, coalesce((
            select (has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select'))::int
            from pg_class as c join pg_namespace as n on n.oid = c.relnamespace
            where n.nspname = {{ text_literal(table.schema) }} and c.relname = {{ text_literal(table.identifier) }}
        ), 0) as can_read
        {%- endif %}
    {% endset %}
    {% set row = query_rows(sql)[0] %}
    {{ return({'sees_columns': row[0] == 1, 'reads_rows': row[1] == 1}) }}
{% endmacro %}


{# It gives 1 if its session has got the schema's lock, which ends with it. #}
{% macro plan_lock_query(schema) %}
    {% if target.type == 'duckdb' %}{{ return(none) }}{% endif %}
    {% set name = text_literal('mes_curator plan ' ~ schema | lower) %}
    {% set sql %}
        {%- if target.type == 'sqlserver' %}
        set nocount on;
        declare @granted int;
        exec @granted = sp_getapplock @Resource = {{ name }}, @LockMode = 'Exclusive', @LockOwner = 'Session', @LockTimeout = 0;
        select case when @granted >= 0 then 1 else 0 end as is_locked
        {%- else %}
        select pg_try_advisory_lock(hashtext({{ name }}))::int as is_locked
        {%- endif %}
    {% endset %}
    {{ return(sql) }}
{% endmacro %}


{# From here each statement commits by itself: see begin_with(). #}
{% macro plan_begin_session() %}
    {% do adapter.execute(session_settings(curator_settings()) ~ ('commit;' if target.type == 'postgres' else '')) %}
{% endmacro %}


{# Until plan_end_snapshot(), production stands still for this session, and no writer waits for it. #}
{% macro plan_begin_snapshot() %}
    {% if target.type == 'postgres' %}
        {% do adapter.execute('begin isolation level repeatable read;' ~ make_room_for_all_rows()) %}
    {% elif target.type == 'sqlserver' %}
        {% if query_rows('select cast(snapshot_isolation_state as int) as is_allowed from sys.databases where database_id = db_id()')[0][0] != 1 %}
            {% do refuse('A plan reads production at one moment. Have a DBA run: alter database '
                ~ quote_name(target.database) ~ ' set allow_snapshot_isolation on;') %}
        {% endif %}
        {% do adapter.execute('set transaction isolation level snapshot; begin transaction;') %}
    {% endif %}
{% endmacro %}


{% macro plan_end_snapshot() %}
    {% if target.type != 'duckdb' %}
        {% do adapter.execute('commit;' ~ (' set transaction isolation level read committed;' if target.type == 'sqlserver' else '')) %}
    {% endif %}
{% endmacro %}


{# On PostgreSQL, a change of a table's columns waits for each transaction that has read it. #}
{% macro plan_give_way() %}
    {% if target.type == 'postgres' and count_rows('pg_locks where not granted and pg_backend_pid() = any(pg_blocking_pids(pid))') %}
        {% do refuse('Production is waiting to change a table that this plan has read, so the plan has stopped. Run it again.') %}
    {% endif %}
{% endmacro %}


{# An empty table with the columns of `query`. The outer join lets each be null, and sheds IDENTITY. #}
{% macro create_plan_table(table, query) %}
    {% if target.type == 'sqlserver' %}
        {{ return(with_model(query, 'select given.* into ' ~ table
            ~ ' from (select 1 as one) as one left join curator_model as given on 1 = 0 where 1 = 0;')) }}
    {% endif %}
    {{ return('create ' ~ ('unlogged ' if target.type == 'postgres' else '') ~ 'table ' ~ table ~ ' as '
        ~ with_model(query, 'select * from curator_model') ~ ' with no data;') }}
{% endmacro %}


{% macro analyze_plan_table(table) %}
    {{ return('set local default_statistics_target = 10; analyze ' ~ table ~ ';' if target.type == 'postgres' else '') }}
{% endmacro %}


{# SQL Server makes no table of its own database in the snapshot, since all who list tables would wait. #}
{% macro plan_scratch(name) %}
    {{ return(scratch(name) if target.type == 'sqlserver' else api.Relation.create(this.database, this.schema, 'curator_' ~ name)) }}
{% endmacro %}


{# `named` is a `with` whose last query is `pairs`. #}
{% macro fill_plan_scratch(table, named) %}
    {{ return(named ~ ' select * into ' ~ table ~ ' from pairs;' if target.type == 'sqlserver'
        else 'create ' ~ ('unlogged ' if target.type == 'postgres' else '') ~ 'table ' ~ table ~ ' as ' ~ named ~ ' select * from pairs;') }}
{% endmacro %}
