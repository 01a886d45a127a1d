models:
  - name: staging_mart_backlog
    description: Shifts that have changed in one mart, and that a mart which reads it has yet to recompute. Empty when the marts have caught up.
    config:
      unique_key: [mart_id, input_id, ent_id, shift_start_utc]
    columns:
      - name: mart_id
        data_type: varchar(128)
        description: The mart that has the shift to recompute.
      - name: input_id
        data_type: varchar(128)
        description: The mart in which the shift has changed.
      - name: ent_id
        data_type: bigint
        description: The shift's entity.
      - name: shift_start_utc
        data_type: timestamp
        description: The start of the shift.
