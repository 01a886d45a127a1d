-- Each build of {{ ref('fct_oee_shift') }} writes this table: see macros/marts/restatements.sql.
select *
from {{ restatements_to_read() }}
