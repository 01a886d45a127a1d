models:
  - name: fleet_oee_day
    description: >-
      OEE with one row per plant, entity and day. To roll one entity up, sum and divide again.
      Across entities, weight by `planned_seconds`.
    data_tests:
      - one_row_for_each:
          name: fleet_oee_day_has_no_key_twice
          arguments: {key: [plant_id, ent_id, shift_day]}
    columns:
      - name: plant_id
        description: The plant. Every other id means something only together with this one.
      - name: ent_id
        description: The entity, by its plant's own id.
      - name: ent_name
        description: The name of the entity.
      - name: shift_day
        description: The plant's own date on which the shift starts.
      - name: shift_count
        description: How many shifts start on the day.
      - name: planned_seconds
        description: Runtime + downtime.
      - name: runtime_seconds
        description: Time whose reason counts as runtime.
      - name: downtime_seconds
        description: Time whose reason counts as downtime.
      - name: excluded_seconds
        description: Time that is neither, which OEE leaves out.
      - name: unrated_seconds
        description: Runtime with no usable rate. It expects nothing, and so flatters performance.
      - name: expected_qty
        description: What the runtime would have made at the expected rate, in the entity's units.
      - name: good_qty
        description: Good output, without by-products.
      - name: rejected_qty
        description: Rejected output, without by-products.
      - name: availability
        description: Runtime / planned time, as a fraction.
      - name: performance
        description: (Good + rejected) / expected. Null when 0 is expected, or the output is negative.
      - name: quality
        description: Good / (good + rejected). Null when nothing was made, or either is negative.
      - name: oee
        description: The product of the three. 0 when there was planned time and no runtime.
