-- Starts empty: fct_oee_shift writes its rows.
select 1 as nothing
where 1 = 0
