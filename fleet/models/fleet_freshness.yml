models:
  - name: fleet_freshness
    description: One row per plant in the lake, with how current it was when the marts were built.
    columns:
      - name: plant_id
        description: The plant. Every other id means something only together with this one.
      - name: status
        description: >-
          `current`; `stale`; `unknown` when the plant has not said how current it is, or its clock is
          more than `stale_after_minutes` ahead; or `unreadable`.
      - name: stale_cause
        description: >-
          `lag` when the lag is more than the var `stale_after_minutes`, else `quiet` when
          `quiet_days` is more than the var of that name.
      - name: lag_seconds
        description: From `current_through_utc` to `read_at_utc`.
      - name: current_through_utc
        description: The lake has what the plant's MES had at this time.
      - name: published_at_utc
        description: When the plant's publisher last reported.
      - name: read_at_utc
        description: When `curator fleet` read that report.
      - name: last_active_day
        description: The plant's last day with planned time.
      - name: quiet_days
        description: From `last_active_day` to the latest such day of any plant.
      - name: time_zone
        description: The plant's var `mes_time_zone`.
      - name: publisher_problem
        description: Why the plant is not moving on, if its publisher knows.
      - name: missing_tables
        description: The optional tables that the plant has not published, with commas between them.
      - name: read_error
        description: Why the plant could not be read. It then has no rows of OEE, output or stock.
