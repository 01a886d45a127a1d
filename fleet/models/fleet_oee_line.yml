models:
  - name: fleet_oee_line
    description: OEE over the period, with one row per plant and entity that had planned time in it.
    columns:
      - name: plant_id
        description: The plant. Every other id means something only together with this one.
      - name: ent_id
        description: The entity, by its plant's own id.
      - name: planned_seconds
        description: Runtime + downtime.
      - name: runtime_seconds
        description: Time whose reason counts as runtime.
      - name: downtime_seconds
        description: Time whose reason counts as downtime.
      - name: unrated_seconds
        description: Runtime with no usable rate. It expects nothing, and so flatters performance.
      - name: expected_qty
        description: What the runtime would have made at the expected rate, in the entity's units.
      - name: good_qty
        description: Good output, without by-products.
      - name: rejected_qty
        description: Rejected output, without by-products.
      - name: ent_name
        description: The name of the entity.
      - name: ent_path
        description: The names from the root of the plant's hierarchy down to the entity.
      - name: target_oee
        description: The entity's target, on the scale that its MES stores it.
      - name: availability
        description: Runtime / planned time, as a fraction.
      - name: performance
        description: (Good + rejected) / expected. Null when 0 is expected, or the output is negative.
      - name: quality
        description: Good / (good + rejected). Null when nothing was made, or either is negative.
      - name: oee
        description: The product of the three. 0 when there was planned time and no runtime.
