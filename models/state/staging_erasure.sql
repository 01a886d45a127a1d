-- Starts empty: `curator erase` writes its rows.
select 1 as nothing
where 1 = 0
