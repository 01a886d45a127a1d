models:
  - name: item_inv
    description: |
      The stock of one lot of an item at one entity. This is current stock, not history: MES deletes
      the row when the stock is used up.

      By default it is curated every cycle, after the reference types. A delete in MES sets
      `is_deleted`, whatever the row's age. A row stays live only when the delete's context marks it
      as a purge.
    config:
      unique_key: [row_id]
      meta:
        is_reference_type: false
        processing_order: 100
        curate_frequency: 0
        purge_by_age: false
    data_tests:
      - valid_key
    columns:
      - name: row_id
        description: '{{ doc("row_id") }}'
      - name: ent_id
        description: '{{ doc("ent_id") }}'
      - name: item_id
        description: '{{ doc("item_id") }}'
      - name: lot_no
        description: '{{ doc("lot_no") }}'
      - name: grade_cd
        description: The stock's grade. Refers to `item_grade`.
      - name: status_cd
        description: The stock's state. Refers to `item_state`.
      - name: qty_left
        description: The quantity on hand.
      - name: date_in_utc
        description: When the stock arrived, in UTC.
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
