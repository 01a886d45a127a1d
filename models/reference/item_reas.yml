models:
  - name: item_reas
    description: |
      A reason given when an item is produced or consumed, such as a cause of scrap.

      By default it is curated every cycle, before the event types. Deletes are not curated
      unless the model opts in: a row that MES deletes or purges stays.
    config:
      unique_key: [reas_cd]
      meta:
        is_reference_type: true
        processing_order: 100
        curate_frequency: 0
    data_tests:
      - valid_key
    columns:
      - name: reas_cd
        description: The reason's number.
      - name: reas_desc
        description: The reason's name.
      - name: reas_grp_id
        description: The reason's group. Refers to `item_reas_grp`.
      - name: item_grade_cd
        description: The grade that the reason assigns. Refers to `item_grade`.
      - name: item_status_cd
        description: The state that the reason assigns. Refers to `item_state`.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
