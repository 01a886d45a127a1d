models:
  - name: staging_curator_status
    description: The lease, in one row. The runner that holds it works, and any other holds back.
    config:
      unique_key: [status_id]
      meta:
        first_columns: [status_id]
    columns:
      - name: status_id
        data_type: int
        description: Always 1, which keeps the table to one row.
        config:
          meta: {default: 1}
      - name: mes_curator_service_host
        data_type: varchar(255)
        description: The holder's `--host`, or null when nobody holds the lease.
      - name: service_last_ran_utc
        data_type: timestamp
        description: When the holder last renewed the lease, by the database's clock.
      - name: holder_id
        data_type: varchar(64)
        description: The holder's process, since two can share a host name.
