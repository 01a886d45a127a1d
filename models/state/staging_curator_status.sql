-- One row, with no holder.
select 1 as status_id
