models:
  - name: staging_mart_number
    description: The number that a mart last took from each row of `util_reas` and `item_reas`. An edit that leaves it the same recomputes nothing.
    config:
      unique_key: [mart_id, input_id, row_id, number_read]
    columns:
      - name: mart_id
        data_type: varchar(128)
        description: The mart that read the number.
      - name: input_id
        data_type: varchar(128)
        description: The type that it came from.
      - name: row_id
        data_type: bigint
        description: The reason.
      - name: number_read
        data_type: double
        description: The reason's class, such as 1 for runtime and 2 for downtime. -1 for a row that was written during the build.
