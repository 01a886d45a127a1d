"""SQLAlchemy engines, for the curated database and for Senzing's."""

from typing import Any

import sqlalchemy as sa

OLDEST_SQL_SERVER = (14,)


def create_engine(url: str | sa.URL, **options: Any) -> sa.Engine:
    engine = sa.create_engine(url, pool_pre_ping=True, **options)
    if engine.driver == "mssqlpython":
        # SQLAlchemy takes the version from the server's banner, and fails on one that it cannot
        # read. Nothing here needs more than SQL Server 2017, the oldest that dbt-sqlserver takes.
        dialect: Any = engine.dialect
        dialect._get_server_version_info = lambda _: OLDEST_SQL_SERVER
    return engine
