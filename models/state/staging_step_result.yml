models:
  - name: staging_step_result
    description: Whether the marts, and redo, worked when they last ran. A step that has never run has no row.
    config:
      unique_key: [step]
    columns:
      - name: step
        data_type: varchar(128)
        description: "`marts` or `redo`."
      - name: status
        data_type: varchar(20)
        description: "`ok` or `failed`. `curator forget` sets it to `ok`."
      - name: finished_at_utc
        data_type: timestamp
        description: When the result came. A run of `ok` keeps the time of its first.
      - name: error
        data_type: text
        description: Why it failed.
