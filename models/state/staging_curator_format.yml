models:
  - name: staging_curator_format
    description: The formats that the state tables have had. A runner refuses one newer than its own.
    config:
      unique_key: [format_version]
      meta:
        first_columns: [format_version]
    columns:
      - name: format_version
        data_type: int
        description: The highest is the current one.
