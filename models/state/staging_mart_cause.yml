models:
  - name: staging_mart_cause
    description: Why the shifts that a mart has yet to recompute have changed. Empty when the marts have caught up.
    config:
      unique_key: [mart_id, ent_id, shift_start_utc, cause]
    columns:
      - name: mart_id
        data_type: varchar(128)
        description: The mart that has the shift to recompute.
      - name: ent_id
        data_type: bigint
        description: The shift's entity.
      - name: shift_start_utc
        data_type: timestamp
        description: The start of the shift, in UTC.
      - name: cause
        data_type: varchar(200)
        description: One cause, as `fct_oee_restatement` gives it.
