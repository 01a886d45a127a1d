models:
  - name: shift_history
    description: |
      One shift of one entity.

      By default it is curated every cycle, after the reference types. Deletes are never curated: a
      row that MES deletes or purges stays.
    config:
      unique_key: [ent_id, shift_start_utc]
      meta:
        is_reference_type: false
        processing_order: 100
        curate_frequency: 0
        event_column: shift_start_utc
    data_tests:
      - valid_key
    columns:
      - name: ent_id
        description: '{{ doc("ent_id") }}'
      - name: shift_start_utc
        description: When the shift began, in UTC.
      - name: shift_start_local
        description: When the shift began, in the plant's time.
      - name: shift_end_utc
        description: When the shift ends, in UTC.
      - name: shift_end_local
        description: When the shift ends, in the plant's time.
      - name: shift_id
        description: '{{ doc("shift_id") }}'
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
