# The suite on Microsoft's SQL Server. Set the repository variable SQLSERVER_IMAGE: see docs/reference/sqlserver.md.
name: SQL Server

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      SQLSERVER_IMAGE: ${{ vars.SQLSERVER_IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Choose a password
        run: |
          password="Aa1-$(openssl rand -hex 16)"
          echo "::add-mask::$password"
          echo "SA_PASSWORD=$password" >> "$GITHUB_ENV"
      - name: Start SQL Server
        run: docker compose --file tests/support/compose.yml up --wait
      - name: Test
        run: |
          export CURATOR_TEST_SQLSERVER="{server: 127.0.0.1, user: sa, password: $SA_PASSWORD, trust_cert: true}"
          make test-all ARGS="-k 'sqlserver or mssql'"
