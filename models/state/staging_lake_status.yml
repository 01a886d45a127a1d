models:
  - name: staging_lake_status
    description: How current each lake is that this copy publishes to. `curator forget` removes a lake that you no longer use.
    config:
      unique_key: [lake_uri]
    columns:
      - name: lake_uri
        data_type: varchar(400)
        description: Where the lake is.
      - name: tried_at_utc
        data_type: timestamp
        description: When a publisher's last pass ended.
      - name: current_through_utc
        data_type: timestamp
        description: The lake has what MES had at this time. Null until every table has been published.
      - name: error
        data_type: text
        description: Why that time did not move at the last try.
      - name: has_failed
        data_type: boolean
        description: Whether that try failed. If not, `error` says why the copy itself is behind.
      - name: interval_seconds
        data_type: double
        description: How often it is published.
      - name: row_counts
        data_type: text
        description: JSON. For each curated table, how many more rows the lake has than the copy.
      - name: published_at_utc
        data_type: timestamp
        description: When this copy last ended a pass there. If the lake knows of a later one, the copy may lack history.
