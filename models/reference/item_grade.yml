models:
  - name: item_grade
    description: |
      A quality grade that output or stock can have.

      By default it is curated every cycle, before the event types. Deletes are not curated
      unless the model opts in: a row that MES deletes or purges stays.
    config:
      unique_key: [item_grade_cd]
      meta:
        is_reference_type: true
        processing_order: 100
        curate_frequency: 0
    data_tests:
      - valid_key
    columns:
      - name: item_grade_cd
        description: The grade's number.
      - name: item_grade_desc
        description: The grade's name.
      - name: good_prod
        description: True when output of this grade counts as good.
      - name: scrapped
        description: True when output of this grade is scrap.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
