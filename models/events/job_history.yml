models:
  - name: job_history
    description: |
      One stretch of time for which a job ran on an entity.

      By default it is curated every cycle, after the reference types. Deletes are never curated: a
      row that MES deletes or purges stays.
    config:
      unique_key: [ent_id, wo_id, oper_id, seq_no, job_start_utc]
      meta:
        is_reference_type: false
        processing_order: 100
        curate_frequency: 0
        event_column: job_start_utc
    data_tests:
      - valid_key
    columns:
      - name: ent_id
        description: '{{ doc("ent_id") }}'
      - name: wo_id
        description: '{{ doc("wo_id") }}'
      - name: oper_id
        description: '{{ doc("oper_id") }}'
      - name: seq_no
        description: '{{ doc("seq_no") }}'
      - name: job_start_utc
        description: When the stretch began, in UTC.
      - name: job_end_utc
        description: When the stretch ended, in UTC. Null while the job runs.
      - name: item_id
        description: '{{ doc("item_id") }}'
      - name: job_pos
        description: The job's position on an entity that runs several jobs at once.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
