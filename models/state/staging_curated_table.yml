models:
  - name: staging_curated_table
    description: >
      Every table that has been curated, and where its rows came from. No other model may build over
      one of these, and no other source may write to one.
    config:
      unique_key: [table_database, table_schema, table_name]
    columns:
      - name: table_database
        data_type: varchar(128)
        description: The curated table's database. Empty for the target's own, so that a restore under another name changes nothing.
      - name: table_schema
        data_type: varchar(128)
        description: The curated table's schema.
      - name: table_name
        data_type: varchar(128)
        description: The curated table's name.
      - name: staging_type_id
        data_type: varchar(128)
        description: The type that last wrote to the table.
      - name: mes
        data_type: text
        description: The MES that the vars `mes_database` and `mes_schema` named. The target's own database is left out.
      - name: source_table
        data_type: text
        description: The table that the type read.
      - name: key_columns
        data_type: text
        description: The columns of the type's `unique_key`, in lower case.
      - name: other_source
        data_type: text
        description: As JSON, a build's finding that the table's keys hold other rows in MES. While any row has one, no type is written.
      - name: is_accepted
        data_type: boolean
        description: True from `--accept-source` until the type has read all of MES again. Other rows do not stop that load.
