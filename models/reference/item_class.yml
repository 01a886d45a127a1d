models:
  - name: item_class
    description: |
      A class of items, such as raw materials or finished goods.

      By default it is curated every cycle, before the event types. Deletes are not curated
      unless the model opts in: a row that MES deletes or purges stays.
    config:
      unique_key: [item_class_id]
      meta:
        is_reference_type: true
        processing_order: 100
        curate_frequency: 0
    data_tests:
      - valid_key
    columns:
      - name: item_class_id
        description: The class's code.
      - name: item_class_desc
        description: The class's name.
      - name: produced
        description: True when items of the class can be produced.
      - name: consumed
        description: True when items of the class can be consumed.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
