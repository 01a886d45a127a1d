# A throwaway SQL Server on loopback, for the tests: see docs/reference/sqlserver.md.
# Starting it accepts Microsoft's licence for the Developer edition.
services:
  sqlserver:
    image: ${SQLSERVER_IMAGE:?Name Microsoft's SQL Server image, as in docs/reference/sqlserver.md.}
    environment:
      ACCEPT_EULA: "Y"
      MSSQL_PID: Developer
      MSSQL_SA_PASSWORD: ${SA_PASSWORD:?Choose a password that meets SQL Server's policy.}
    ports:
      - 127.0.0.1:1433:1433
    healthcheck:
      test: SQLCMDPASSWORD="$$MSSQL_SA_PASSWORD" /opt/mssql-tools18/bin/sqlcmd -C -U sa -Q "select 1"
      interval: 5s
      retries: 30
