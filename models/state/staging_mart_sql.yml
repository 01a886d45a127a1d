models:
  - name: staging_mart_sql
    description: The last build of each mart that is a view or a plain table. `curator plan` finds edits by it.
    config:
      unique_key: [mart_id]
    columns:
      - name: mart_id
        data_type: varchar(128)
        description: The name of the mart's model.
      - name: signature
        data_type: varchar(32)
        description: A hash of the SQL that was built.
      - name: built_at_utc
        data_type: timestamp
        description: When it was built.
      - name: oee_ratios
        data_type: text
        description: The SQL of `oee_ratios()`, if it is a view that uses that macro. A plan works out the OEE before an edit with it.
