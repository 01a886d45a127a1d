"""Publishes a site, and reads the lake back with deltalake's own engine."""

import json
from collections import Counter
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable

from mes_curator.apps.lake.location import Lake
from mes_curator.apps.publish.publisher import Publisher

PLANT = "leeds"
PERSONAL = ("last_edit_by", "delete_context")


def lake_rows(uri):
    """Times lose the label UTC, so that they compare with the database's."""
    rows = pa.RecordBatchReader.from_stream(DeltaTable(str(uri)).scan()).read_all()
    plain = pa.timestamp("us")
    fields = (f.with_type(plain) if pa.types.is_timestamp(f.type) else f for f in rows.schema)
    return rows.cast(pa.schema(fields)).to_pylist()


def as_bag(rows):
    """Sums are rounded, since one depends on the order of its parts."""

    def plain(value):
        if isinstance(value, float):
            return repr(round(value, 6) + 0.0)
        return bytes(value) if isinstance(value, memoryview) else value

    return Counter(
        tuple(sorted((k, plain(v)) for k, v in row.items() if k not in PERSONAL)) for row in rows
    )


def differing(uri, tables):
    """Of {table: its rows in the copy}, those whose rows are not the same in the lake."""
    assert tables
    return sorted(
        name
        for name, rows in tables.items()
        if as_bag(lake_rows(f"{uri}/{PLANT}/{name}"))
        != as_bag(_as_published(name, row) for row in rows)
    )


def _as_published(table, row):
    if table.endswith("_departures"):
        times = (row.get(f"{what}_at_utc") for what in ("recorded", "ended", "corrected"))
        row = row | {"curated_at_utc": max(filter(None, times))}
    return row | {"plant_id": PLANT}


def is_published(table):
    if table in ("fct_inventory_status", "fct_running_job"):
        return False
    return not table.startswith("staging_")


def lose_the_copy(site):
    site.close()
    for schema in ("curated_marts", "curated"):
        site.sql(f"drop schema if exists {schema} cascade")


class Published:
    """A site and its lake. Nothing here compares through the product's own code."""

    def __init__(self, site, uri):
        self.site, self.uri, self._memory = site, str(uri), {}
        site.configure(plant_id=PLANT)

    def attempt(self, **options):
        publisher = Publisher(self.site.session, Lake.at(self.uri), memory=self._memory, **options)
        return publisher.publish()

    def publish(self):
        """A pass of a publisher that follows. Returns {table: result} of those that it read."""
        result = self.attempt()
        assert result.failure is None
        # The calendar follows the clock, so it is always read whole.
        read = (each for each in result.tables if each.read and each.table != "dim_date")
        return {each.table: each for each in read}

    def command(self, *arguments):
        self._memory = {}
        return self.site.command("publish", "--to", self.uri, *arguments)

    def restore(self, *options):
        self.site.close()
        return self.site.command("restore", "--from", self.uri, *options)

    def verify(self, *arguments):
        """The exit code, and what was found in each table that is not equal."""
        result = self.command("--verify", "--json", *arguments)
        found = {
            each.pop("table"): {k: v for k, v in each.items() if v and k != "rows"}
            for each in json.loads(result.stdout)["tables"]
        }
        return result.exit_code, {name: each for name, each in found.items() if each}

    def place(self, table):
        return f"{self.uri}/{PLANT}/{table}"

    def rows(self, table, order=None):
        rows = lake_rows(self.place(table))
        return sorted(rows, key=lambda row: row[order]) if order else rows

    def types(self, table):
        fields = json.loads(DeltaTable(self.place(table)).schema().to_json())["fields"]
        return {each["name"]: each["type"] for each in fields}

    def files(self):
        return {path: path.stat().st_mtime_ns for path in Path(self.uri).rglob("*")}

    def differing(self):
        tables = {
            name: self.site.rows(f"{schema}.{name}")
            for schema in ("curated", "curated_marts")
            for name in filter(is_published, self.site.tables(schema))
        }
        return differing(self.uri, tables)
