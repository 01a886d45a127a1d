models:
  - name: fct_utilization
    description: |
      One row per utilization event and shift in which it has time. An event lasts until the
      entity's next live event, and the last one until the build. Time outside the entity's shifts
      is left out.
    config:
      materialized: mart
      meta:
        grain: [ent_id, shift_start_utc, log_id]
        replace_by: [ent_id, shift_start_utc]
        follows_clock: true
        looks_up: [fct_run]
        indexes:
          - [log_id]
          - [reas_cd]
        input_indexes:
          util_history:
            - [ent_id, event_time_utc]
    columns:
      - name: ent_id
        data_type: integer
        description: The entity. Refers to `dim_entity`.
      - name: shift_start_utc
        data_type: timestamp
        description: The start of the shift, in UTC. With `ent_id` it refers to `dim_shift`.
      - name: shift_day
        data_type: date
        description: The plant's date on which the shift starts.
      - name: log_id
        data_type: integer
        description: The event in `util_history`.
      - name: event_time_utc
        data_type: timestamp
        description: When the event began, which can be before this shift.
      - name: start_utc
        data_type: timestamp
        description: The start of the event's part in this shift.
      - name: end_utc
        data_type: timestamp
        description: The end of that part. While it lasts, the time of the last build.
      - name: duration_seconds
        data_type: double precision
        description: From `start_utc` to `end_utc`.
      - name: state_cd
        data_type: integer
        description: The state of the event. Refers to `util_state`.
      - name: reas_cd
        data_type: integer
        description: The reason. Refers to `dim_utilization_reason`.
      - name: is_reason_pending
        data_type: integer
        description: 1 while the operator has yet to give the final reason, else 0.
      - name: is_runtime
        data_type: integer
        description: 1 when the reason counts as runtime, else 0.
      - name: is_downtime
        data_type: integer
        description: 1 when the reason counts as downtime and not as runtime, else 0.
