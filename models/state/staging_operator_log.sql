-- Starts empty: an operator's commands write its rows.
select 1 as nothing
where 1 = 0
