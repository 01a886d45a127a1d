models:
  - name: staging_run_log
    description: >
      One row for each build that wrote rows or failed, kept for `run_log_days`. With an `--interval` under 60, a step's
      builds of one minute share a row if they end alike. It has their totals, and the time of the last.
    config:
      meta:
        indexed: [finished_at_utc]
    columns:
      - name: finished_at_utc
        data_type: timestamp
        description: When the step ended.
      - name: host
        data_type: varchar(255)
        description: The runner's `--host`.
      - name: step
        data_type: varchar(128)
        description: A type's name, `marts` or `redo`.
      - name: status
        data_type: varchar(20)
        description: "`curated`, `failed`, or `repaired` by `curator verify --repair`."
      - name: upserted
        data_type: bigint
        description: Rows inserted, updated or made live again.
      - name: deleted
        data_type: bigint
        description: Rows marked deleted.
      - name: swept
        data_type: bigint
        description: Changes that only a sweep found. Null when the build was no sweep.
      - name: seconds
        data_type: double
        description: How long the step took.
      - name: error
        data_type: text
        description: Why it failed.
      - name: window_kind
        data_type: varchar(20)
        description: >
          Which stretch of MES the build read: `lookback`, `sweep`, `first_load`, `reload`, `restore`
          or `verify`. Null for a step that failed.
