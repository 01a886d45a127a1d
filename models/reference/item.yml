models:
  - name: item
    description: |
      A material, an intermediate or a product.

      By default it is curated every cycle, before the event types. Deletes are not curated
      unless the model opts in: a row that MES deletes or purges stays.
    config:
      unique_key: [item_id]
      meta:
        is_reference_type: true
        processing_order: 100
        curate_frequency: 0
    data_tests:
      - valid_key
    columns:
      - name: item_id
        description: The item's code.
      - name: item_desc
        description: The item's name.
      - name: item_class_id
        description: The item's class. Refers to `item_class`.
      - name: uom_id
        description: The unit of its quantities. Refers to `uom`.
      - name: unit_cost
        description: The cost of one unit.
      - name: obsolete
        description: True when the item is no longer in use.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
