models:
  - name: staging_erasure
    description: The names that `curator erase` has removed, as salted hashes. No build copies them from MES again.
    config:
      unique_key: [erased_column, erased_hash]
    columns:
      - name: erased_column
        data_type: varchar(128)
        description: The column's name, in lower case.
      - name: erased_hash
        data_type: varchar(64)
        description: The SHA-256 of the salt and one spelling of the name.
      - name: erased_salt
        data_type: varchar(32)
        description: A random text, which is made at the first erasure.
      - name: erased_at_utc
        data_type: timestamp
        description: When, by the database's clock.
