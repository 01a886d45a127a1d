models:
  - name: staging_mart_status
    description: How far each mart has read each of its inputs. `dbt run --full-refresh` starts a mart afresh.
    config:
      unique_key: [mart_id, input_id]
    columns:
      - name: mart_id
        data_type: varchar(128)
        description: The name of the mart's model.
      - name: input_id
        data_type: varchar(128)
        description: The type or mart that it reads. `(config)` for a mart that is a dbt `table`, whose signature is that of its config.
      - name: read_through_utc
        data_type: timestamp
        description: The type's newest `curated_at_utc` at the last build. Null for a mart, and for a type with no rows.
      - name: built_at_utc
        data_type: timestamp
        description: When the last build began.
      - name: signature
        data_type: varchar(32)
        description: A hash of the SQL that was built. Null once the input has been rebuilt or restored, or has changed in keys that cannot be known. A mismatch rebuilds the mart.
      - name: fingerprint
        data_type: text
        description: Identifies the table that the last build left, and its last key. A mismatch, as after a restore, rebuilds the mart.
      - name: built_from
        data_type: text
        description: As JSON, hashes of the SQL, the files, the macros and the vars of the last build. They tell an edited model from a changed var.
