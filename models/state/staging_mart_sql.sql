-- Starts empty: each mart writes its row.
select 1 as nothing
where 1 = 0
