# What `curator fleet` uses when no profile names a target for it.
mes_fleet:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ var('fleet_file', 'fleet.duckdb') }}"
      threads: 2
