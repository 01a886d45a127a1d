-- Once the curator has made its tables.
create trigger note_debts after update of last_mes_polled_at_utc on curated.staging_write_status
for each row when (new is not distinct from old) execute function witness.note_debts();

create constraint trigger check_debts after update of curated_through_utc on curated.staging_write_status initially deferred
for each row when (new.curated_through_utc = new.last_mes_polled_at_utc) execute function witness.check_debts();

create trigger note_trim after delete on curated.staging_redo_entity for each row execute function witness.note_trim();
