models:
  - name: job_event
    description: |
      Something that happened to a job, such as a change of state.

      By default it is curated every cycle, after the reference types. Deletes are never curated: a
      row that MES deletes or purges stays.
    config:
      unique_key: [row_id]
      meta:
        is_reference_type: false
        processing_order: 100
        curate_frequency: 0
        event_column: event_time_utc
    data_tests:
      - valid_key
    columns:
      - name: row_id
        description: '{{ doc("row_id") }}'
      - name: event_time_utc
        description: When it happened, in UTC.
      - name: event_type
        description: The kind of event.
      - name: ent_id
        description: '{{ doc("ent_id") }}'
      - name: wo_id
        description: '{{ doc("wo_id") }}'
      - name: oper_id
        description: '{{ doc("oper_id") }}'
      - name: seq_no
        description: '{{ doc("seq_no") }}'
      - name: comments
        description: The operator's note.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
