-- Rows whose last_edit_at is at or after the watermark. A delete in MES is not curated.
select {{ mes_columns() }}
from {{ source('mes', 'shift_history') }}
where {{ change_column() }} >= {{ watermark() }}
