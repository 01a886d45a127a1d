# For `promtool test rules`: each alert fires at its fault, and none at a plant that is well.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="mes-curator"}', values: 1x90}
      - {series: mes_curator_status_known, values: 1x90}
      - {series: mes_curator_lease_age_seconds, values: 59x90}
      - {series: 'mes_curator_type_late{type="wo"}', values: 0x90}
      # A disabled type keeps the count of its last failures.
      - {series: 'mes_curator_type_failures{type="wo"}', values: 9x90}
      - {series: 'mes_curator_type_enabled{type="wo"}', values: 0x90}
      - {series: mes_curator_marts_failing, values: 0x88 1 1}
      - {series: 'mes_curator_mart_lag_seconds{mart="dim_item"}', values: 0x89 9000}
      - {series: mes_curator_redo_failing, values: 0x90}
      - {series: mes_curator_redo_backlog, values: 90000-100x90}
      - {series: 'mes_curator_lake_lag_seconds{lake="a"}', values: 120x90}
      - {series: 'mes_curator_lake_whole{lake="a"}', values: 1x90}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 90m, exp_samples: []}

  - interval: 1m
    input_series:
      - {series: 'up{job="mes-curator"}', values: 1x90}
      - {series: mes_curator_status_known, values: 1x90}
      - {series: mes_curator_lease_age_seconds, values: 0+60x90}
      - {series: 'mes_curator_type_late{type="wo"}', values: 1x90}
      - {series: 'mes_curator_type_failures{type="wo"}', values: 3x90}
      - {series: 'mes_curator_type_enabled{type="wo"}', values: 1x90}
      - {series: mes_curator_marts_failing, values: 1x90}
      - {series: 'mes_curator_mart_lag_seconds{mart="dim_item"}', values: 0+60x90}
      - {series: mes_curator_redo_failing, values: 1x90}
      - {series: mes_curator_redo_backlog, values: 2000+1x90}
      - {series: 'mes_curator_lake_lag_seconds{lake="a"}', values: 4000x90}
      - {series: 'mes_curator_lake_whole{lake="b"}', values: 0x90}
      - {series: 'mes_curator_check_failing{check="deletes_held"}', values: 1x90}
      - {series: 'mes_curator_check_failing{check="late"}', values: 1x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="CuratorNoRunner"}', value: 1}
          - {labels: '{alertname="CuratorTypeLate"}', value: 1}
          - {labels: '{alertname="CuratorTypeFailing"}', value: 1}
          - {labels: '{alertname="CuratorMartsFailing"}', value: 1}
          - {labels: '{alertname="CuratorMartBehind"}', value: 1}
          - {labels: '{alertname="CuratorRedoFailing"}', value: 1}
          - {labels: '{alertname="CuratorRedoBacklogGrowing"}', value: 1}
          - {labels: '{alertname="CuratorLakeBehind"}', value: 2}
          - {labels: '{alertname="CuratorCheckFailing"}', value: 1}

  # The database goes, then the server, and then its scrape job.
  - interval: 1m
    input_series:
      - {series: 'up{job="mes-curator"}', values: 1x20 0x20 stale}
      - {series: mes_curator_status_known, values: 0x20 stale}
      - {series: 'mes_curator_check_failing{check="unchecked"}', values: 1x20 stale}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{alertname="CuratorStatusUnknown"}', value: 1}]
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="CuratorServerDown"}', value: 1}]
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples: [{labels: '{alertname="CuratorServerDown"}', value: 1}]
