-- Starts empty: `curator publish` writes its rows.
select 1 as nothing
where 1 = 0
