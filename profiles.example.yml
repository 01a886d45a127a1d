# Copy this file to profiles.yml, in the folder where you run `curator` or in ~/.dbt.
# Pick a target with --target. dbt hides a variable named DBT_ENV_SECRET_... in its own logs.
# Where MES is goes in the vars mes_database and mes_schema, not here.
mes_curator:
  target: sqlserver
  outputs:
    # The curator's own database, on the instance that holds MES or its replica.
    sqlserver:
      type: sqlserver
      backend: mssql-python
      # SQL Server 2017 or newer. With HOST\INSTANCE the port is ignored.
      server: "{{ env_var('CURATOR_HOST') }}"
      port: 1433
      database: mes_curated
      schema: curated
      # For Windows sign-in, replace these two with `windows_login: true`. See docs/how-to/sign-in.md.
      user: "{{ env_var('CURATOR_USER', 'mes_curator') }}"
      password: "{{ env_var('DBT_ENV_SECRET_CURATOR_PASSWORD') }}"
      encrypt: true
      trust_cert: false
      login_timeout: 15
      threads: 1

    # MES and the curated schema share one database. Needs the extra `postgres`.
    postgres:
      type: postgres
      host: "{{ env_var('CURATOR_HOST', 'localhost') }}"
      port: "{{ env_var('CURATOR_PORT', '5432') | as_number }}"
      dbname: "{{ env_var('CURATOR_DATABASE', 'mes') }}"
      schema: curated
      user: "{{ env_var('CURATOR_USER', 'mes_curator') }}"
      password: "{{ env_var('DBT_ENV_SECRET_CURATOR_PASSWORD') }}"
      connect_timeout: 10
      keepalives_idle: 60
      threads: 2

    # For editing models. MES is a schema in the same file, which one process at a time can open.
    duckdb:
      type: duckdb
      path: "{{ env_var('CURATOR_DUCKDB', 'plant.duckdb') }}"
      schema: curated
      threads: 2
