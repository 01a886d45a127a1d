models:
  - name: fct_utilization_event
    description: |
      One row per utilization event, whole, in a shift or not, with the stop that it is part of.
      An event lasts until the entity's next live event. `fct_utilization` cuts them by shift.
    config:
      materialized: mart
      meta:
        grain: [log_id]
        replace_by: [ent_id, start_utc]
        indexes:
          - [log_id]
          - [reas_cd]
          - [start_utc]
        input_indexes:
          util_history:
            - [ent_id, event_time_utc]
    columns:
      - name: ent_id
        data_type: integer
        description: The entity. Refers to `dim_entity`.
      - name: log_id
        data_type: integer
        description: The event in `util_history`. Of events at one instant, it is the last.
      - name: start_utc
        data_type: timestamp
        description: When the event began.
      - name: end_utc
        data_type: timestamp
        description: When the next one began. Null while it lasts.
      - name: duration_seconds
        data_type: double precision
        description: From `start_utc` to `end_utc`. Null while it lasts.
      - name: start_local
        data_type: timestamp
        description: The start in the plant's time, as MES gives it.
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
      - name: stop_start_utc
        data_type: timestamp
        description: The start of its stop. With `ent_id` it refers to `fct_stop`. Null unless it is downtime.
      - name: stop_end_utc
        data_type: timestamp
        description: The end of that stop. Null while the stop lasts.
      - name: stop_reas_cd
        data_type: integer
        description: The reason of that stop, as in `fct_stop`.
      - name: shift_day
        data_type: date
        description: The day of the shift in which it began. Refers to `dim_date`.
