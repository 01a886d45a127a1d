models:
  - name: fct_run
    description: |
      One row per run of a job that has any time, whole, in a shift or not. `fct_job_run` cuts them by shift.
    config:
      materialized: mart
      meta:
        grain: [ent_id, wo_id, oper_id, seq_no, job_start_utc]
        replace_by: [ent_id, job_start_utc]
        indexes:
          - [ent_id, job_end_utc]
          - [job_start_utc]
          - [job_end_utc]
          - [wo_key]
        input_indexes:
          job_history:
            - [ent_id, job_start_utc]
            - [ent_id, job_end_utc]
    columns:
      - name: ent_id
        data_type: integer
        description: The entity. Refers to `dim_entity`.
      - name: wo_id
        data_type: text
        description: The work order. Refers to `dim_work_order`.
      - name: oper_id
        data_type: text
        description: The operation within the work order.
      - name: seq_no
        data_type: integer
        description: Tells apart the jobs of one operation.
      - name: item_id
        data_type: text
        description: The item that it makes. Refers to `dim_item`.
      - name: job_pos
        data_type: integer
        description: Its position, on an entity that can run several jobs at once. Otherwise 0.
      - name: job_start_utc
        data_type: timestamp
        description: When the run began.
      - name: job_end_utc
        data_type: timestamp
        description: >-
          When it ended, or if MES left it open, when the next began in its position. Null while it
          runs.
      - name: shift_day
        data_type: date
        description: The day of the shift in which it began. Refers to `dim_date`.
      - name: wo_key
        data_type: text
        description: An indexed form of `wo_id`, which is the same in any letter case.
