models:
  - name: fleet_mapped_reason
    description: One row per plant and reason that has had downtime, with head office's name for it.
    columns:
      - name: plant_id
        description: The plant. Every other id means something only together with this one.
      - name: reas_cd
        description: The reason, by its plant's own code.
      - name: reas_desc
        description: The plant's name for the reason.
      - name: fleet_reason
        description: Head office's name. It is null if reason_map has none, or has two.
