models:
  - name: fleet_period
    description: >-
      One row, with the days that `fleet_oee_line`, `fleet_oee_plant` and the page cover. The vars
      `period_days` and `last_day` choose them.
    columns:
      - name: first_day
        description: The period's first day.
      - name: last_day
        description: The period's last day, which is included.
