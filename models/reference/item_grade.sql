-- Rows whose last_edit_at is at or after the watermark. A delete in MES is not curated.
select {{ mes_columns() }}
from {{ source('mes', 'item_grade') }}
where {{ change_column() }} >= {{ watermark() }}
