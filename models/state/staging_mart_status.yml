models:
  - name: staging_mart_status
    description: How far each mart has read each of its inputs. Delete a mart's rows to have its next build start afresh.
    config:
      unique_key: [mart_id, input_id]
    columns:
      - name: mart_id
        data_type: varchar(128)
        description: The name of the mart's model.
      - name: input_id
        data_type: varchar(128)
        description: The type or mart that it reads.
      - name: read_through_utc
        data_type: timestamp
        description: The type's `curated_through_utc` at the last build. Null for a mart, and for a type with no rows.
      - name: built_at_utc
        data_type: timestamp
        description: When the last build began.
      - name: signature
        data_type: varchar(32)
        description: A hash of the SQL that was built. Null once the input has been rebuilt. A mismatch rebuilds the mart.
