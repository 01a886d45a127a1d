models:
  - name: shift
    description: |
      A kind of shift, such as the night shift. The shifts actually worked are in `shift_history`.

      By default it is curated every cycle, before the event types. Deletes are not curated
      unless the model opts in: a row that MES deletes or purges stays.
    config:
      unique_key: [shift_id]
      meta:
        is_reference_type: true
        processing_order: 100
        curate_frequency: 0
    data_tests:
      - valid_key
    columns:
      - name: shift_id
        description: The shift's number. 0 stands for time outside any shift.
      - name: shift_desc
        description: The shift's name.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
