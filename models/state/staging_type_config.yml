models:
  - name: staging_type_config
    description: When and in what order each type is curated. `curator schedule`, `pause` and `resume` change it, and the next cycle obeys.
    config:
      unique_key: [staging_type_id]
      meta:
        first_columns: [staging_type_id, is_reference_type, processing_order, curate_frequency, is_enabled]
    columns:
      - name: staging_type_id
        data_type: varchar(128)
        description: The name of the type's model.
      - name: is_reference_type
        data_type: boolean
        description: Every reference type goes before every event type.
      - name: processing_order
        data_type: int
        description: The order within the kind. Types of equal order share one dbt call.
      - name: curate_frequency
        data_type: int
        description: Minutes between polls. 0 is every cycle.
      - name: is_enabled
        data_type: boolean
        description: False leaves the type alone, and keeps its table and its mark.
