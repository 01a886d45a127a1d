models:
  - name: item_cons
    description: |
      A quantity of an item that a job consumed.

      By default it is curated every cycle, after the reference types. A delete in MES sets
      `is_deleted`. A row that MES purges stays live.
    config:
      unique_key: [row_id]
      meta:
        is_reference_type: false
        processing_order: 100
        curate_frequency: 0
        event_column: shift_start_utc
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
      - name: shift_id
        description: '{{ doc("shift_id") }}'
      - name: shift_start_utc
        description: '{{ doc("shift_start_utc") }}'
      - name: item_id
        description: '{{ doc("item_id") }}'
      - name: lot_no
        description: The lot that was consumed.
      - name: fg_lot_no
        description: The produced lot that it went into.
      - name: reas_cd
        description: The consumption reason. Refers to `item_reas`.
      - name: qty_cons
        description: The quantity consumed.
      - name: created_at_utc
        description: '{{ doc("created_at_utc") }}'
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
      - name: is_deleted
        description: '{{ doc("is_deleted") }}'
      - name: deleted_at_utc
        description: '{{ doc("deleted_at_utc") }}'
      - name: delete_context
        description: '{{ doc("delete_context") }}'
