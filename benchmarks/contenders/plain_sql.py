"""The floor: one upsert a type on an open connection, with no lookback, deletes or checks."""

from datetime import UTC, datetime

from worker import JOB, KEYS, SCHEMA, connect, serve

cursor = connect()
polls: list[datetime] = []


def first_load() -> None:
    polls.append(datetime.now(UTC).replace(tzinfo=None))
    cursor.execute(f"create schema {SCHEMA}")
    for name, key in KEYS.items():
        cursor.execute(
            f"create table {SCHEMA}.{name} as select * from dbo.{name};"
            f"create unique index on {SCHEMA}.{name} ({', '.join(key)})"
        )


def cycle() -> None:
    polls.append(datetime.now(UTC).replace(tzinfo=None))
    for name, key in KEYS.items():
        values = ", ".join(f"{column} = excluded.{column}" for column in JOB["columns"][name])
        cursor.execute(
            f"insert into {SCHEMA}.{name} select * from dbo.{name} where last_edit_at >= %s "
            f"on conflict ({', '.join(key)}) do update set {values}",
            [polls[-2]],
        )


serve(first_load, cycle)
