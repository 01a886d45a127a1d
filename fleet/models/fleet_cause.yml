models:
  - name: fleet_cause
    description: >-
      The causes of downtime in the ranking's period, across every plant that can be read. A reason
      that reason_map lacks is listed under the plants' own name for it, so no downtime is left out.
    columns:
      - name: cause_rank
        description: 1 for the cause with the most downtime.
      - name: cause
        description: Head office's name for it, or else the plants' own.
      - name: is_mapped
        description: Whether the name is head office's.
      - name: plant_count
        description: The plants that had downtime of this cause.
      - name: downtime_seconds
        description: Their downtime of this cause.
      - name: downtime_share
        description: Its part of all downtime in the period, from 0 to 1.
