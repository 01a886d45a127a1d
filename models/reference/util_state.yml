models:
  - name: util_state
    description: |
      A utilization state, such as running, idle or down.

      By default it is curated every cycle, before the event types. Deletes are not curated
      unless the model opts in: a row that MES deletes or purges stays.
    config:
      unique_key: [state_cd]
      meta:
        is_reference_type: true
        processing_order: 100
        curate_frequency: 0
    data_tests:
      - valid_key
    columns:
      - name: state_cd
        description: The state's number.
      - name: state_desc
        description: The state's name.
      - name: color
        description: The colour that MES shows the state in, as an integer.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
