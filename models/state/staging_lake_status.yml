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
        description: When a publisher last tried it.
      - name: current_through_utc
        data_type: timestamp
        description: The lake has what MES had at this time. Null until every table has been published.
      - name: error
        data_type: text
        description: Why that time did not move at the last try.
