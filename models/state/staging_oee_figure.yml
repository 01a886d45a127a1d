models:
  - name: staging_oee_figure
    description: Each shift's figures at the last build of `fct_oee_shift`. The next build compares with them, even if the mart has been dropped.
    config:
      unique_key: [ent_id, shift_start_utc]
    columns:
      - name: ent_id
        data_type: bigint
        description: The shift's entity.
      - name: shift_start_utc
        data_type: timestamp
        description: The start of the shift, in UTC.
      - name: shift_end_utc
        data_type: timestamp
        description: The end of the shift.
      - name: runtime_seconds
        data_type: double
        description: As in `fct_oee_shift`.
      - name: downtime_seconds
        data_type: double
        description: As in `fct_oee_shift`.
      - name: excluded_seconds
        data_type: double
        description: As in `fct_oee_shift`.
      - name: unrated_seconds
        data_type: double
        description: As in `fct_oee_shift`.
      - name: expected_qty
        data_type: double
        description: As in `fct_oee_shift`.
      - name: good_qty
        data_type: double
        description: As in `fct_oee_shift`.
      - name: rejected_qty
        data_type: double
        description: As in `fct_oee_shift`.
      - name: availability
        data_type: double
        description: As in `fct_oee_shift`.
      - name: performance
        data_type: double
        description: As in `fct_oee_shift`.
      - name: quality
        data_type: double
        description: As in `fct_oee_shift`.
      - name: oee
        data_type: double
        description: As in `fct_oee_shift`.
