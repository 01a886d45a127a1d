models:
  - name: ent
    description: |
      An entity: a site, an area, a line, a machine or a store. The row holds the entity's current
      shift, so each shift change is curated as an edit.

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
        description: The entity's number.
      - name: ent_name
        description: The entity's name.
      - name: description
        description: A longer description of the entity.
      - name: parent_ent_id
        description: The entity that this one is part of. Null at the top of the hierarchy.
      - name: can_run_jobs
        description: True when jobs can run on the entity.
      - name: can_capture_util
        description: True when MES records the entity's utilization.
      - name: can_track_oee
        description: True when MES tracks the entity's OEE.
      - name: can_sched_shifts
        description: True when the entity has a shift schedule of its own.
      - name: can_store
        description: True when the entity can hold stock.
      - name: cur_shift_id
        description: The shift that the entity is in now. Refers to `shift`.
      - name: cur_shift_start_time_utc
        description: When the current shift began, in UTC.
      - name: last_edit_by
        description: '{{ doc("last_edit_by") }}'
      - name: last_edit_at
        description: '{{ doc("last_edit_at") }}'
      - name: curated_at_utc
        description: '{{ doc("curated_at_utc") }}'
