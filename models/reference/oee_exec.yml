models:
  - name: oee_exec
    description: |
      An entity's OEE target and default production rate.

      By default it is curated every cycle, before the event types. Deletes are not curated
      unless the model opts in: a row that MES deletes or purges stays.
    config:
      unique_key: [ent_id]
      meta:
        is_reference_type: true
        processing_order: 100
        curate_frequency: 0
    data_tests:
      - valid_key
    columns:
      - name: ent_id
        description: '{{ doc("ent_id") }}'
      - name: target_oee
        description: The OEE that the entity is meant to reach.
      - name: def_prod_rate
        description: The production rate that applies while no job runs, in the unit of `prod_uom`.
      - name: prod_uom
        description: '{{ doc("prod_uom") }}'
        data_tests:
          - accepted_values:
              arguments:
                values: [0, 1, 2, 3, 4, 5]
                quote: false
              config:
                severity: warn
      - name: batch_size
        description: '{{ doc("batch_size") }}'
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
