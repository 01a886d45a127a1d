models:
  - name: fleet_downtime_day
    description: Downtime with one row per plant, entity, day and reason.
    columns:
      - name: plant_id
        description: The plant. Every other id means something only together with this one.
      - name: ent_id
        description: The entity, by its plant's own id.
      - name: shift_day
        description: The plant's own date on which the shift starts.
      - name: reas_cd
        description: The reason, by its plant's own code.
      - name: downtime_seconds
        description: Time whose reason counts as downtime.
      - name: reas_desc
        description: The name of the reason.
