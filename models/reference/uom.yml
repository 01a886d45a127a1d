models:
  - name: uom
    description: |
      A unit of measure.

      By default it is curated every cycle, before the event types. Deletes are not curated
      unless the model opts in: a row that MES deletes or purges stays.
    config:
      unique_key: [uom_id]
      meta:
        is_reference_type: true
        processing_order: 100
        curate_frequency: 0
    data_tests:
      - valid_key
    columns:
      - name: uom_id
        description: The unit's number.
      - name: description
        description: The unit's full name.
      - name: abbreviation
        description: The unit's short form, such as `kg`.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
