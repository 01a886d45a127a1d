models:
  - name: job_hour_history
    description: |
      The totals of one job on one entity for one hour. MES writes them two or three hours late, and
      again after a correction. The key, the name of the hour column and the unit of the times have
      not been confirmed on a live MES.

      By default it is curated every cycle, after the reference types. Deletes are never curated: a
      row that MES deletes or purges stays.
    config:
      unique_key: [row_id]
      meta:
        is_reference_type: false
        processing_order: 100
        curate_frequency: 0
        event_column: hour_start_utc
    data_tests:
      - valid_key
    columns:
      - name: row_id
        description: '{{ doc("row_id") }}'
      - name: ent_id
        description: '{{ doc("ent_id") }}'
      - name: wo_id
        description: '{{ doc("wo_id") }}'
      - name: oper_id
        description: '{{ doc("oper_id") }}'
      - name: seq_no
        description: '{{ doc("seq_no") }}'
      - name: hour_start_utc
        description: The start of the hour, in UTC.
      - name: qty_good
        description: The good quantity made in the hour.
      - name: qty_reject
        description: The quantity rejected in the hour.
      - name: runtime
        description: Seconds of runtime in the hour.
      - name: downtime
        description: Seconds of downtime in the hour.
      - name: idletime
        description: Seconds that were neither runtime nor downtime.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
