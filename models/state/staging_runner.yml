models:
  - name: staging_runner
    description: Which project each runner has. A service removes its row when it stops.
    config:
      unique_key: [host, runner_id]
    columns:
      - name: host
        data_type: varchar(255)
        description: The runner's `--host`.
      - name: runner_id
        data_type: varchar(64)
        description: Its process, as in `holder_id` of the lease. All runs with `--once` share the id `once`.
      - name: project
        data_type: varchar(64)
        description: A digest of the project's files and vars.
      - name: since_utc
        data_type: timestamp
        description: When it took up that project.
      - name: seen_at_utc
        data_type: timestamp
        description: When it last wrote this row. The holder renews the lease instead.
      - name: interval_seconds
        data_type: double
        description: Its `--interval`.
      - name: refusal
        data_type: text
        description: Why it has not taken up the files that are now in its folder.
