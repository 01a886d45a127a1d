{% macro sqlserver_self_test(plan, log) -%}
{{ self_test_heading(0) }}
declare @started datetime2(6) = dateadd(minute, -1, sysutcdatetime()), @logged int, @scratch nvarchar(600), @failure nvarchar(2048);
declare @next_id bigint;
if @has_identity = 0
    exec {{ bracketed(plan.log_schema) }}.next_log_id @next_id output;
exec sp_set_session_context N'mes_curator', N'self-test';
begin try
    fetch first from triggers into @schema, @name, @column, @definition;
    while @@fetch_status = 0
    begin
        set @table = quotename(@schema) + N'.' + quotename(@name);
        set @trigger = quotename(@schema) + N'.' + quotename(N'mes_curator_log_' + @name);
        set @scratch = quotename(@schema) + N'.mes_curator_self_test';
        if objectproperty(object_id(@table), 'OwnerId') <> objectproperty(object_id({{ text_literal(log) }}), 'OwnerId')
            throw 50000, N'The table and the log have different owners. Give them one owner.', 1;

        save transaction self_test;
        set @sql = N'select example.' + quotename(@column) + N' into ' + @scratch
            + N' from (select top ({{ self_test_rows() }}) 1 as n from sys.all_columns) as numbers'
            + N' left join (select top (1) ' + quotename(@column) + N' from ' + @table + N') as example on 1 = 1';
        exec (@sql);
        set @sql = replace(@definition, @trigger + N' on ' + @table, @scratch + N'_log on ' + @scratch);
        if @sql = @definition
            throw 50000, N'The trigger could not be pointed at the scratch table.', 1;
        exec (@sql);
        set @sql = N'update ' + @scratch + N' set ' + quotename(@column) + N' = ' + quotename(@column);
        if charindex(N' after delete, update as', @definition) > 0
            exec (@sql);
        {{ adapter.dispatch('delete_as_stranger', 'mes_curator')() }}
        exec sp_executesql {{ text_literal(
            'select @logged = count(*) from ' ~ log ~ "
            where deleted_time_utc >= @started and charindex(N'session=self-test', context) > 0"
        ) }}, N'@started datetime2(6), @logged int output', @started, @logged output;
        if @logged <> {{ self_test_rows() }}
            throw 50000, N'The log did not get one entry for each deleted row.', 1;
        rollback transaction self_test;
        fetch next from triggers into @schema, @name, @column, @definition;
    end;
end try
begin catch
    set @failure = concat(N'Nothing was installed, since the delete trigger for ', @table, N' failed its test on a scratch table: ', error_message());
    if @@trancount > 0 rollback transaction;
end catch;
exec sp_set_session_context N'mes_curator', null;
if @failure is not null
begin
    set @failure = replace(@failure, N'%', N'%%');
    throw 50000, @failure, 1;
end;
-- `curator doctor` takes a log that starts after id 1 for one that has been trimmed.
if @next_id = 1
    exec ({{ text_literal('alter sequence ' ~ log_sequence(plan) ~ ' restart with 1') }});
{%- endmacro %}


{#
    The scratch table gets the MES table's owner, since the right to write the log comes from that. The
    delete runs under SET ROWCOUNT, as a purge in batches may.
#}
{% macro default__delete_as_stranger() -%}
set @sql = N'alter authorization on ' + @scratch + N' to ' + quotename(user_name(objectproperty(object_id(@table), 'OwnerId')));
        exec (@sql);
        exec (N'create user mes_curator_self_test without login');
        exec (N'grant delete on ' + @scratch + N' to mes_curator_self_test');
        exec (N'set rowcount {{ self_test_rows() }}; delete from ' + @scratch) as user = 'mes_curator_self_test';
{%- endmacro %}
