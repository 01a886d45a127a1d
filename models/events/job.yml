models:
  - name: job
    description: |
      A job: one operation of a work order, as run on one entity.

      By default it is curated every cycle, after the reference types. Deletes are not curated
      unless the model opts in: a row that MES deletes or purges stays.
    config:
      unique_key: [wo_id, oper_id, seq_no]
      meta:
        is_reference_type: false
        processing_order: 100
        curate_frequency: 0
    data_tests:
      - valid_key
    columns:
      - name: wo_id
        description: '{{ doc("wo_id") }}'
        data_tests:
          - relationships:
              arguments:
                to: ref('wo')
                field: wo_id
              config:
                severity: warn
      - name: oper_id
        description: '{{ doc("oper_id") }}'
      - name: seq_no
        description: '{{ doc("seq_no") }}'
      - name: item_id
        description: '{{ doc("item_id") }}'
      - name: state_cd
        description: The state of the job. Refers to `job_state`.
      - name: run_ent_id
        description: The entity that the job runs on. Refers to `ent`.
      - name: qty_reqd
        description: The quantity that the job has to make.
      - name: est_prod_rate
        description: The expected production rate, in the unit of `prod_uom`.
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
