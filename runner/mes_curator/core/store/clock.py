"""The clocks, in the form in which the tables keep a time: UTC, with no zone."""

import time
from datetime import UTC, datetime, timedelta

# By SQLAlchemy's name of the database.
DATABASE_NOW = {
    "sqlite": "(strftime('%Y-%m-%d %H:%M:%f', 'now') || '000')",
    "duckdb": "make_timestamp(epoch_us(now()))",
    "postgresql": "(clock_timestamp() at time zone 'UTC')",
    "mssql": "cast(sysutcdatetime() as datetime2(6))",
}


def utc_now() -> datetime:
    """This machine's."""
    return datetime.now(UTC).replace(tzinfo=None)


class Retention:
    """A row is old only if it is by every clock, since any of them may have jumped ahead.

    The database may share this machine's clock. So the third is a stopwatch, which cannot step.
    """

    def __init__(self, days: float) -> None:
        self.period = timedelta(days=days)
        self._began_at, self._began = utc_now(), time.monotonic()

    def oldest_kept(self, database_now: datetime) -> datetime:
        by_stopwatch = self._began_at + timedelta(seconds=time.monotonic() - self._began)
        return min(database_now, utc_now(), by_stopwatch) - self.period
