models:
  - name: staging_type_result
    description: Each type's latest result under the runner. It is apart from `staging_write_status`, whose row a stuck build can hold.
    config:
      unique_key: [staging_type_id]
      meta:
        first_columns: [staging_type_id]
    columns:
      - name: staging_type_id
        data_type: varchar(128)
        description: The name of the type's model.
      - name: status
        data_type: varchar(20)
        description: "`curated`, `unchanged` or `failed`."
      - name: finished_at_utc
        data_type: timestamp
        description: When the result came. A run of `unchanged` keeps the time of its first.
      - name: upserted
        data_type: bigint
        description: Rows inserted, updated or made live again.
      - name: deleted
        data_type: bigint
        description: Rows marked deleted.
      - name: error
        data_type: text
        description: Why it failed.
      - name: failures
        data_type: int
        description: Failures in a row, which set the back-off.
      - name: retry_asked_at_utc
        data_type: timestamp
        description: When a command such as `curator retry` asked for a try, whatever the frequency and the back-off. Null once a cycle has made it.
