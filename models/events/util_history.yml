models:
  - name: util_history
    description: |
      A utilization event: the moment at which an entity entered a state, with the reason. The event
      lasts until the entity's next live event. MES deletes an event when it merges it into its
      neighbour.

      By default it is curated every cycle, after the reference types. A delete in MES sets
      `is_deleted`. A row that MES purges stays live.
    config:
      unique_key: [log_id]
      meta:
        is_reference_type: false
        processing_order: 100
        curate_frequency: 0
        event_column: event_time_utc
    data_tests:
      - valid_key
    columns:
      - name: log_id
        description: The number that MES gave the event.
      - name: ent_id
        description: '{{ doc("ent_id") }}'
        data_tests:
          - relationships:
              arguments:
                to: ref('ent')
                field: ent_id
              config:
                severity: warn
      - name: event_time_utc
        description: When the event began, in UTC. Unique within an entity in MES.
      - name: event_time_local
        description: When the event began, in the plant's time.
      - name: state_cd
        description: The state entered. Refers to `util_state`.
      - name: reas_cd
        description: The reason for the state. Refers to `util_reas`.
        data_tests:
          - relationships:
              arguments:
                to: ref('util_reas')
                field: reas_cd
              config:
                severity: warn
      - name: reas_pending
        description: True while the operator has yet to give the final reason.
      - name: comments
        description: The operator's note.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
      - name: is_deleted
        description: '{{ doc("is_deleted") }}'
      - name: deleted_at_utc
        description: '{{ doc("deleted_at_utc") }}'
      - name: delete_context
        description: '{{ doc("delete_context") }}'
