models:
  - name: staging_mart_change
    description: |
      The keys whose rows each build of a mart has replaced, which `curator publish` then sends. While no lake is
      in use it has one row for each mart.
    config:
      unique_key: [mart_id, changed_at_utc, table_id, place]
    columns:
      - name: mart_id
        data_type: varchar(128)
        description: The mart that was built.
      - name: changed_at_utc
        data_type: timestamp
        description: When it was built. Each build has a later time than the one before.
      - name: table_id
        data_type: varchar(128)
        description: The mart itself, or a view on it that has `meta.publish_by`.
      - name: place
        data_type: bigint
        description: Numbers the keys from 1. Row 0 has the names of the key's columns, or nulls if any row may have changed.
      - name: key_1
        data_type: text
        description: The key's first column, as text.
      - name: key_2
        data_type: text
        description: Its second.
      - name: key_3
        data_type: text
        description: Its third. Any further ones are left out.
