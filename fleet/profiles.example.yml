# With no profile at all, `curator fleet` builds fleet.duckdb in the current folder.
# For Trino, copy this file to profiles.yml, fill it in, and add `--target trino`.
mes_fleet:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: fleet.duckdb
      threads: 2
    trino:
      type: trino
      method: ldap
      host: trino.example.com
      port: 443
      user: curator
      password: "{{ env_var('DBT_ENV_SECRET_TRINO_PASSWORD') }}"
      # A catalog of the Delta Lake connector.
      database: lake
      # The marts go here, and what the command keeps of the plants' tables in fleet_lake.
      schema: fleet
      threads: 4
