models:
  - name: fleet_downtime_reason
    description: Downtime with one row per plant, entity, month and reason, with MTBF and MTTR.
    data_tests:
      - one_row_for_each:
          name: fleet_downtime_reason_has_no_key_twice
          arguments: {key: [plant_id, ent_id, month_start, reas_cd]}
    columns:
      - name: plant_id
        description: The plant. Every other id means something only together with this one.
      - name: ent_id
        description: The entity, by its plant's own id.
      - name: ent_name
        description: The name of the entity.
      - name: month_start
        description: The first day of the month in which the shifts start.
      - name: reas_cd
        description: The reason, by its plant's own code.
      - name: reas_desc
        description: The name of the reason.
      - name: reas_grp_desc
        description: The name of the reason's group.
      - name: is_failure
        description: 1 when MES counts the reason as a failure, else 0.
      - name: stop_count
        description: How many events of this reason have time in the month.
      - name: downtime_seconds
        description: Time whose reason counts as downtime.
      - name: runtime_seconds
        description: All the entity's runtime in the month, repeated for each reason.
      - name: mtbf_seconds
        description: Runtime / stops.
      - name: mttr_seconds
        description: Downtime / stops.
