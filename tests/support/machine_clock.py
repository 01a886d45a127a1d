"""Steps the time of day that the runner reads in this process."""

from datetime import datetime, timedelta
from unittest.mock import patch

from mes_curator.core.store import clock


def machine_clock_ahead(days):
    class Stepped(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(days=days)

    return patch.object(clock, "datetime", Stepped)
