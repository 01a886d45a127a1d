{# Each script is one DO block, so that it takes effect whole or not at all in any client. #}

{% macro postgres_setup_script(plan) -%}
{%- set schema = quote_name(plan.log_schema) %}
{%- set log = schema ~ '.' ~ quote_name(plan.log_table) -%}
{{ setup_heading(plan, 'call ' ~ schema ~ '.trim_log(' ~ plan.keep_days ~ ');') }}

{{ block_opening(plan) }}
    if to_regnamespace({{ text_literal(quote_name(plan.mes_schema)) }}) is null then
        raise 'This database has no such MES schema. Set the var mes_schema, and print the script again.';
    end if;
{%- if plan.watched %}

    -- The delete log.
    if to_regnamespace({{ text_literal(schema) }}) is null then
        create schema {{ schema }};
        comment on schema {{ schema }} is {{ text_literal(plan.mark) }};
    elsif {{ schema_comment(plan) }} is distinct from {{ text_literal(plan.mark) }} then
        raise 'The schema for the log exists, and this script did not make it. Name a new one in the var delete_log_schema, or use --existing-log.';
    end if;

    create table if not exists {{ log }} (
        row_id bigint generated always as identity,
        deleted_time_utc timestamp not null,
        table_name text not null,
        key_value text,
        context text,
        primary key (deleted_time_utc, row_id)
    );

    create or replace procedure {{ schema }}.trim_log(keep_days int default {{ plan.keep_days }}) language plpgsql as $body$
    begin
        if coalesce(keep_days, 0) < 1 then
            raise 'Keep at least one day: the curator may not have read the newest entries.';
        end if;
        delete from {{ log }} where deleted_time_utc < {{ utc_now() }} - keep_days * interval '1 day';
    end $body$;

    -- A trigger logs the key of each deleted row, and who deleted it. The curator takes a delete for the
    -- purge when that matches its var purge_context. A purge job of your own can say so first:
    --     set mes_curator.context = 'purge';
    -- It also logs the old key of a row whose key is edited. It names no column, so that MES can change any.
    -- The function runs as its owner, so whoever may delete needs no right on the log.
    create or replace function {{ schema }}.log_delete() returns trigger
    language plpgsql security definer set search_path = pg_catalog, pg_temp as $body$
    declare
        deleted_key text;
        is_gone boolean;
    begin
        -- A replica that subscribes to the log gets the publisher's entry, which says who deleted the row.
        if current_setting('session_replication_role') = 'replica' then
            if exists (select 1 from pg_subscription_rel where srrelid = to_regclass({{ text_literal(log) }})) then
                return null;
            end if;
        end if;
        -- Only the key is read, and MES may rename or drop it: its deletes go on, and `curator doctor` reports it.
        begin
            execute format('select ($1).%1$I::text, ($1).%1$I::text is distinct from ($2).%1$I::text', tg_argv[1])
            into deleted_key, is_gone using old, case when tg_op = 'UPDATE' then new else old end;
        exception when undefined_column then
            deleted_key := null;
        end;
        if tg_op = 'UPDATE' and is_gone is not true then
            return null;
        end if;
        insert into {{ log }} (deleted_time_utc, table_name, key_value, context)
        values ({{ utc_now() }}, tg_argv[0], deleted_key, concat(
            case when tg_op = 'UPDATE' then '{{ key_edit_context() }}' end,
            'application=', current_setting('application_name'), '; login=', session_user,
            '; session=', current_setting('mes_curator.context', true)
        ));
        return null;
    end $body$;
    revoke all on function {{ schema }}.log_delete() from public;

    {{ self_test_heading(4) }}
    log_ids := pg_get_serial_sequence({{ text_literal(log) }}, 'row_id');
    is_unused := pg_sequence_last_value(log_ids) is null;
    {{ postgres_each_watched_table(plan) }}
        {{ postgres_self_test(plan, log) }}
    end loop;
    -- `curator doctor` takes a log that starts after id 1 for one that has been trimmed.
    if is_unused then
        perform setval(log_ids, 1, false);
    end if;

    -- The triggers.
    {{ postgres_each_watched_table(plan, warns=true) }}
        -- A partition gets its parent's trigger. A table that inherits needs its own.
        for member in
            with recursive family (id) as (select mes_table::oid union select inhrelid from pg_inherits join family on inhparent = id)
            select id from family join pg_class on oid = id where id = mes_table or (relkind = 'r' and not relispartition)
        loop
            {{ postgres_trigger(plan) }}
        end loop;
    end loop;
{%- endif %}

    -- A role that may read the MES tables below and nothing else, with the curator's login in it.
    if to_regrole(quote_ident(reader)) is null then
        execute format('create role %I', reader);
    end if;
    execute format('grant %I to %I', reader, {{ text_literal(plan.login) }});

    -- For each table, the grant, and an index on its change column unless one starts with it.
    for listed in select * from (values {{- values_list(plan.tables, 8) }}
    ) as tables (schema_name, table_name, change_column) loop
        mes_table := to_regclass(format('%I.%I', listed.schema_name, listed.table_name));
        if mes_table is null then
            raise notice 'Skipped %.%, which does not exist.', listed.schema_name, listed.table_name;
            continue;
        end if;
        execute format('grant usage on schema %I to %I', listed.schema_name, reader);
        execute format('grant select on %s to %I', mes_table, reader);

        continue when listed.change_column is null or (select relkind not in ('r', 'p') from pg_class where oid = mes_table);
        select attname into column_name from pg_attribute where attrelid = mes_table and lower(attname) = lower(listed.change_column);
        if column_name is null then
            raise notice 'No index on %, which has no column %. Name its change column in the var change_columns.', mes_table, listed.change_column;
        elsif not exists (
            select 1 from pg_index join pg_attribute on attrelid = indrelid and attnum = indkey[0]
            where indrelid = mes_table and attname = column_name and indisvalid and indpred is null
        ) then
            -- A table that MES has renamed and replaced still has its index, under the first name.
            index_name := 'mes_curator_changed_' || listed.table_name || '_' || column_name;
            while to_regclass(format('%I.%I', listed.schema_name, index_name)) is not null loop
                index_name := 'mes_curator_changed_' || left(md5(index_name), 8) || '_' || listed.table_name;
            end loop;
            execute format('create index %I on %s (%I)', index_name, mes_table, column_name);
        end if;
    end loop;
end $script$;
{%- endmacro %}


{# Opens a loop over the `listed` tables that can have a trigger, each as `mes_table` with the key `column_name`. #}
{% macro postgres_each_watched_table(plan, warns=false) -%}
for listed in select * from (values {{- values_list(plan.watched, 8) }}
    ) as watched (schema_name, table_name, key_column) loop
        mes_table := to_regclass(format('%I.%I', listed.schema_name, listed.table_name));
        continue when mes_table is null;
        if (select relkind not in ('r', 'p') from pg_class where oid = mes_table) then
            {%- if warns %}
            raise warning '% %', mes_table, {{ text_literal(not_a_table_advice()) }};
            {%- endif %}
            continue;
        end if;
        select attname into column_name from pg_attribute where attrelid = mes_table and lower(attname) = lower(listed.key_column);
        if column_name is null then
            raise '% has no key column %. Correct unique_key in its YAML.', mes_table, listed.key_column;
        end if;
{%- endmacro %}


{# Puts the trigger of the `listed` table on the table `member`. #}
{% macro postgres_trigger(plan) -%}
execute format(
                'create or replace trigger %I after delete or update on %s for each row execute function %I.log_delete(%L, %L)',
                'mes_curator_log_' || listed.table_name, member, {{ text_literal(plan.log_schema) }}, listed.table_name, column_name
            );
            -- Otherwise it would not fire on a logical replica.
            execute format('alter table %s enable always trigger %I', member, 'mes_curator_log_' || listed.table_name);
{%- endmacro %}


{% macro postgres_removal_script(plan, only_indexes) -%}
{%- set schema = quote_name(plan.log_schema) -%}
{{ removal_heading(plan, only_indexes) }}

{{ block_opening(plan) }}

    for listed in
        {%- if not only_indexes %}
        -- A partition's trigger and index go with its parent's.
        select format('drop trigger %I on %s', tgname, tgrelid::regclass) as statement
        from pg_trigger where starts_with(tgname, 'mes_curator_log_') and tgparentid = 0
        union all
        {%- endif %}
        select format('drop index %s', oid::regclass) as statement
        from pg_class where starts_with(relname, 'mes_curator_changed_') and relkind in ('i', 'I') and not relispartition
    loop
        execute listed.statement;
    end loop;
{%- if not only_indexes %}

    if to_regrole(quote_ident(reader)) is not null then
        -- The role owns nothing: this takes back its grants.
        execute format('grant %I to current_user', reader);
        execute format('drop owned by %I', reader);
        execute format('drop role %I', reader);
    end if;

    -- A log in a schema that the other script did not make is left alone.
    if {{ schema_comment(plan) }} = {{ text_literal(plan.mark) }} then
        drop routine if exists {{ schema }}.log_delete, {{ schema }}.trim_log;
        drop table if exists {{ schema }}.{{ quote_name(plan.log_table) }};
        begin
            drop schema {{ schema }};
        exception when dependent_objects_still_exist then
            raise notice 'The schema of the log stays, since it holds something else.';
        end;
    end if;
{%- endif %}
end $script$;
{%- endmacro %}


{# A role belongs to the whole server, so its name says which database it reads. #}
{% macro block_opening(plan) -%}
do $script$
declare
    reader name := 'mes_curator_reader_' || current_database();
    listed record;
    mes_table regclass;
    member regclass;
    column_name name;
    index_name name;
    log_ids regclass;
    is_unused boolean;
begin
    set local lock_timeout = '10s';
    if current_database() <> {{ text_literal(plan.database) }} then
        raise 'This script is for the database %, and this is %.', {{ text_literal(plan.database) }}, current_database();
    end if;
{%- endmacro %}


{% macro schema_comment(plan) -%}
obj_description(to_regnamespace({{ text_literal(quote_name(plan.log_schema)) }}), 'pg_namespace')
{%- endmacro %}
