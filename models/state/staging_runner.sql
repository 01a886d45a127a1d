-- Starts empty: the runner writes its rows.
select 1 as nothing
where 1 = 0
