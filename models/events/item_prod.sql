-- Rows whose last_edit_at is at or after the watermark: the last poll, minus the lookback.
with changed as (

    select {{ mes_columns() }}
    from {{ source('mes', 'item_prod') }}
    where {{ change_column() }} >= {{ watermark() }}

),

-- Reclassifying production deletes a row. These are the keys that left MES since the
-- watermark, each with its newest log entry. A purged row stays live, and so does one that is back.
-- The rule behind is_real_delete is in macros/engine/departures/verdict.sql. The build asks it
-- again for all these rows together, and holds back deletes that look like a purge or an accident.
deletes as (

    select
        deleted_row_id,
        deleted_at_utc,
        delete_context,
        is_real_delete as is_deleted
    from {{ mes_deletes() }} as judged

)

-- A changed row is upserted. A delete only sets the curated row's flags, and its values stay.
select
    changed.*,
    deletes.*
from changed
full join deletes on changed.row_id = deletes.deleted_row_id
