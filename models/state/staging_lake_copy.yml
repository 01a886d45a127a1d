models:
  - name: staging_lake_copy
    description: Who this copy is in a lake. It has one row once `curator publish` has run.
    config:
      unique_key: [place]
    columns:
      - name: place
        data_type: int
        description: Always 1.
      - name: copy_id
        data_type: varchar(36)
        description: A random name, by which a lake tells this copy from any other.
      - name: plant_id
        data_type: varchar(64)
        description: The name under which it publishes. Null until a lake has taken it.
      - name: published_at_utc
        data_type: timestamp
        description: When it last wrote its row in a lake. A replica that takes over has this time, and an older clone does not.
      - name: heir_to
        data_type: text
        description: The copy that this one was restored from. Its first pass takes that one's place in a lake.
