"""One plant on two databases. Each gets the same edits and commands, and has to give the same."""

from datetime import datetime, timedelta
from decimal import Decimal

import duckdb

from mes_curator.apps.demo import mes
from mes_curator.apps.demo.plant import Plant
from support.site import ago

# Newer times come from the clock, which moves between the two sites' cycles.
RECENT = timedelta(days=2)


class Twins:
    def __init__(self, *sites):
        self.sites = sites

    def __iter__(self):
        return iter(self.sites)

    def fill(self, hours):
        """The first hours of the demo's plant, which began two weeks ago."""
        plant = Plant(ago())
        plant.run_until(plant.start + timedelta(hours=hours))
        with duckdb.connect() as database:
            mes.create_tables(database)
            plant.mes.save(database)
            for (table,) in database.execute("select table_name from duckdb_tables()").fetchall():
                rows = database.execute(f"select * from dbo.{table}").fetchall()
                if table != mes.DELETE_LOG:
                    for site in self:
                        _insert(site, table, rows)

    def sql(self, statement, **values):
        return same([site.sql(statement, **values) for site in self])

    def command(self, *arguments, exit_code=0):
        """What each site printed. `{site}` in an argument is the name of its database."""
        printed = []
        for site in self:
            result = site.command(*(str(x).replace("{site}", site.name) for x in arguments))
            assert result.exit_code == exit_code, f"{site.name}: {result.output}"
            printed.append(result.stdout)
        return printed

    def assert_same_tables(self, schema):
        for name in sorted(same([site.tables(schema) for site in self])):
            if not name.startswith("staging_"):
                same([rows_of(site, f"{schema}.{name}") for site in self], name)


def same(values, what=""):
    first, second = values
    assert first == second, what
    return first


def _insert(site, table, rows):
    for start in range(0, len(rows), 50):
        some = rows[start : start + 50]
        values = {f"v{n}_{i}": value for n, row in enumerate(some) for i, value in enumerate(row)}
        listed = (", ".join(f":v{n}_{i}" for i in range(len(row))) for n, row in enumerate(some))
        site.sql(f"insert into mes.{table} values ({'), ('.join(listed)})", **values)


def rows_of(site, table):
    """Without the keys for indexes, which each database makes in its own way."""
    rows = [
        {name: _plain(value) for name, value in row.items() if not name.endswith("_key")}
        for row in site.rows(table)
    ]
    return sorted(rows, key=repr)


def _plain(value):
    if isinstance(value, datetime):
        return value if abs(value - ago()) > RECENT else "recently"
    if isinstance(value, int | float | Decimal):
        return float(f"{float(value):.7g}") + 0.0
    return value
