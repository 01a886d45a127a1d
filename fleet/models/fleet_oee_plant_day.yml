models:
  - name: fleet_oee_plant_day
    description: OEE with one row per plant and day that had planned time.
    columns:
      - name: plant_id
        description: The plant. Every other id means something only together with this one.
      - name: shift_day
        description: The plant's own date on which the shift starts.
      - name: line_count
        description: How many entities had planned time.
      - name: planned_seconds
        description: Runtime + downtime.
      - name: downtime_seconds
        description: Time whose reason counts as downtime.
      - name: availability
        description: The entities' availability, weighted by planned time. One that has none is left out.
      - name: performance
        description: The entities' performance, weighted by planned time. One that has none is left out.
      - name: quality
        description: The entities' quality, weighted by planned time. One that has none is left out.
      - name: oee
        description: The entities' OEE, weighted by planned time. One that has none is left out.
