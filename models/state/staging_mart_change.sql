-- Starts empty: the marts write its rows.
select 1 as nothing
where 1 = 0
