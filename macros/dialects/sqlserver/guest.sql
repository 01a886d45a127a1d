{# What a build has to know of the locks, the log and the plan cache that it shares with MES. #}

{# Follows the table's name in an insert that fills it from empty. Without the lock, every row is logged, whatever the recovery model. #}
{% macro bulk_load_hint() %}
    {{ return(' with (tablock)' if target.type == 'sqlserver' else '') }}
{% endmacro %}

{# Ends a query whose text is never sent again, as the scan's. MES shares the cache that its plan would be kept in. #}
{% macro one_off_hint() %}
    {{ return('\noption (recompile)' if target.type == 'sqlserver' else '') }}
{% endmacro %}

{# Whether any setting lets one query meet a row twice, when it is edited meanwhile. #}
{% macro can_read_a_row_twice() %}
    {{ return(target.type == 'sqlserver') }}
{% endmacro %}

{#
    Whether `database` has that setting: its readers take locks, and see no snapshot. A replica reads from
    snapshots whatever its setting. A database that is not listed counts as read under locks.
#}
{% macro is_read_under_locks(database) %}
    {% set sql %}
        select count(*) as has_snapshots from sys.databases
        where name = {{ text_literal(database) }}
            and (is_read_committed_snapshot_on = 1 or cast(databasepropertyex(name, 'Updateability') as nvarchar(20)) = N'READ_ONLY')
    {% endset %}
    {{ return(can_read_a_row_twice() and query_rows(sql)[0][0] == 0) }}
{% endmacro %}
