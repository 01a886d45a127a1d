-- Triggers that see what a later lookback, sweep or audit would heal. They owe nothing to the curator's statements.
create schema witness;
create table witness.written (place serial, schema_name text, table_name text, content jsonb);
create table witness.owed (table_name text, debt text);
create table witness.broken (debt text);
create table witness.trimmed (record_id text);

create function witness.note_trim() returns trigger language plpgsql as $$
begin
    insert into witness.trimmed values (old.record_id);
    return null;
end $$;

create function witness.note_row() returns trigger language plpgsql as $$
begin
    insert into witness.written (schema_name, table_name, content) values (tg_table_schema, tg_table_name, to_jsonb(new));
    return null;
end $$;

-- What MES has from five minutes before `mark` on, and the copy lacks. A delete needs a record.
create function witness.lacking(name text, mark timestamp) returns setof text language plpgsql as $$
declare
    key text := case name when 'item_prod' then 'row_id' when 'util_history' then 'log_id' end;
begin
    return query execute format($query$
        select '%1$s lacks ' || jsonb_strip_nulls(to_jsonb(mes))::text from dbo.%1$I as mes
        where last_edit_at >= $1 - interval '5 minutes' and to_jsonb(mes) not in (
            select to_jsonb(copy) - array['curated_at_utc', 'is_deleted', 'deleted_at_utc', 'delete_context']
            from curated.%1$I as copy
            where copy.last_edit_at >= $1 - interval '5 minutes' and to_jsonb(copy) ->> 'is_deleted' is distinct from 'true'
        )
    $query$, name) using mark;
    if key is not null then
        return query execute format($query$
            select '%1$s has no record of ' || to_jsonb(entry)::text from dbo.staging_db_deleted_log as entry
            where table_name = '%1$s' and deleted_time_utc >= $1 - interval '5 minutes'
                and key_value::int in (select %2$I from curated.%1$I except select %2$I from dbo.%1$I)
                and key_value::int not in (select %2$I from curated.%1$I_departures where ended_at_utc is null)
                and deleted_time_utc not in (select departed_at_utc from curated.%1$I_departures where %2$I = key_value::int)
        $query$, name, key) using mark;
    end if;
end $$;

-- A build locks its type with an update that changes nothing, and only then reads MES.
create function witness.note_debts() returns trigger language plpgsql as $$
begin
    delete from witness.owed where table_name = new.staging_type_id;
    insert into witness.owed select new.staging_type_id, witness.lacking(new.staging_type_id, new.curated_through_utc)
    where new.curated_through_utc <= clock_timestamp() at time zone 'UTC';
    return null;
end $$;

-- No commit may raise the watermark and leave one of those debts. A clock that has gone back only widens the window.
create function witness.check_debts() returns trigger language plpgsql as $$
begin
    insert into witness.broken
    select debt from witness.owed where table_name = new.staging_type_id
    intersect select witness.lacking(new.staging_type_id, old.curated_through_utc);
    return null;
end $$;
