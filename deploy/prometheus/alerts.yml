# Alert rules for the metrics of `curator serve`. They expect a scrape job named mes-curator.
# docs/how-to/board.md lists the metrics. After an edit: promtool test rules alerts.test.yml
groups:
  - name: mes-curator
    rules:
      - alert: CuratorServerDown
        expr: up{job="mes-curator"} == 0 or absent(up{job="mes-curator"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Prometheus gets no metrics from `curator serve`, so no other alert can fire.

      - alert: CuratorStatusUnknown
        expr: mes_curator_status_known == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The server cannot read the curated database. /healthz says why.

      - alert: CuratorNoRunner
        expr: mes_curator_lease_age_seconds > 600
        labels: {severity: critical}
        annotations:
          summary: No runner has renewed the lease for 10 minutes. Check that one is up.

      - alert: CuratorTypeLate
        expr: mes_curator_type_late == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.type }} has not been read from MES in time. Do not purge MES."

      - alert: CuratorTypeFailing
        expr: mes_curator_type_failures >= 3 and mes_curator_type_enabled == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.type }} keeps failing. `curator status` has the error."

      - alert: CuratorMartsFailing
        expr: mes_curator_marts_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The marts are failing, so the board and the reports fall behind.

      - alert: CuratorMartBehind
        expr: mes_curator_mart_lag_seconds > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.mart }} has not read its newest rows."

      - alert: CuratorRedoFailing
        expr: mes_curator_redo_failing == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Redo is failing. `curator status --strict` has the cause.

      - alert: CuratorRedoBacklogGrowing
        expr: >-
          min_over_time(mes_curator_redo_backlog[1h]) > 1000
          and mes_curator_redo_backlog >= mes_curator_redo_backlog offset 1h
        labels: {severity: warning}
        annotations:
          summary: Senzing's redo queue has not shrunk in an hour.

      - alert: CuratorLakeBehind
        expr: mes_curator_lake_lag_seconds > 3600 or mes_curator_lake_whole == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The lake {{ $labels.lake }} is behind MES. `curator status` has its publisher's error."

      # Every other reason of `status --strict`, such as held deletes or a frozen replica.
      - alert: CuratorCheckFailing
        expr: >-
          mes_curator_check_failing{check!~"failed|marts_failing|redo_failing|late"} == 1
          and ignoring (check) mes_curator_status_known == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The check {{ $labels.check }} of `curator status --strict` fails. /healthz has its message."
