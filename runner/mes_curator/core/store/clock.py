"""This machine's clock, in the form in which the tables keep a time: UTC, with no zone."""

from datetime import UTC, datetime


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
