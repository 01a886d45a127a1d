# The two largest tables of lake.yml, summed once for each file in the lake, so that a run does not add
# up all their rows again.
#
# Each has the columns that lake.yml lists for the table `sums_of`. Of a file's rows that meet `where`,
# those that differ only in the columns `sum` become one row. Two files can have the same group, so a
# model still has to sum.
sources:
  - name: lake_sums
    database: "{{ 'curator_lake' if target.type == 'duckdb' else target.database }}"
    schema: "{{ target.schema }}_lake"
    tables:
      - name: downtime_sums
        config:
          meta:
            sums_of: fct_utilization
            sum: [duration_seconds]
            where: is_downtime and duration_seconds > 0
      - name: production_sums
        config:
          meta:
            sums_of: fct_production
            sum: [qty_prod, good_qty, rejected_qty]
