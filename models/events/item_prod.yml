models:
  - name: item_prod
    description: |
      A quantity of an item that a job produced, good or rejected. MES updates the row as the
      quantity grows, and deletes it when all of it is reclassified.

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
        data_tests:
          - relationships:
              arguments:
                to: ref('ent')
                field: ent_id
              config:
                severity: warn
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
      - name: hour_start_utc
        description: The start of the hour in which it was produced, in UTC.
      - name: item_id
        description: '{{ doc("item_id") }}'
        data_tests:
          - relationships:
              arguments:
                to: ref('item')
                field: item_id
              config:
                severity: warn
      - name: lot_no
        description: '{{ doc("lot_no") }}'
      - name: reas_cd
        description: The production reason, such as a cause of scrap. Refers to `item_reas`.
        data_tests:
          - relationships:
              arguments:
                to: ref('item_reas')
                field: reas_cd
              config:
                severity: warn
      - name: good_prod
        description: True for good output, false for rejects.
      - name: byproduct
        description: True for a by-product, which OEE leaves out.
      - name: qty_prod
        description: The quantity produced.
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
