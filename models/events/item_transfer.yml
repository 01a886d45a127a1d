models:
  - name: item_transfer
    description: |
      A movement of stock from one entity to another.

      By default it is curated every cycle, after the reference types. Deletes are never curated: a
      row that MES deletes or purges stays.
    config:
      unique_key: [trans_id]
      meta:
        is_reference_type: false
        processing_order: 100
        curate_frequency: 0
        event_column: transfer_time_utc
    data_tests:
      - valid_key
    columns:
      - name: trans_id
        description: The number that MES gave the transfer.
      - name: item_id
        description: '{{ doc("item_id") }}'
      - name: lot_no
        description: '{{ doc("lot_no") }}'
      - name: from_ent_id
        description: Where the stock came from. Refers to `ent`.
      - name: to_ent_id
        description: Where the stock went. Refers to `ent`.
      - name: qty_txd
        description: The quantity moved.
      - name: transfer_time_utc
        description: When the stock moved, in UTC.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
