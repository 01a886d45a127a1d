models:
  - name: util_reas
    description: |
      A reason for an entity's utilization state. OEE leaves out the time of a reason that is
      neither runtime nor downtime.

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
        description: The reason's group. Refers to `util_reas_grp`.
      - name: state_cd
        description: The state that the reason puts an entity in. Refers to `util_state`.
      - name: runtime
        description: True when the reason's time counts as runtime.
      - name: downtime
        description: True when the reason's time counts as downtime.
      - name: setuptime
        description: True when the reason's time is spent on set-up.
      - name: failure
        description: True when the reason is a failure, as counted by MTBF and MTTR.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
