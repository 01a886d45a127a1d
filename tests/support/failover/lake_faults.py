"""Kills two publishers at random, and stops S3, while MES is written to. Then compares the lake."""

import random
import signal
import time
from collections import Counter
from contextlib import closing
from itertools import count

from psycopg2.extras import RealDictCursor

from support.failover.faults import OPTIONS
from support.failover.stream import TYPES, Stream
from support.lake import PLANT, differing, is_published, lake_rows
from support.s3 import BUCKET, SECRET

KILLS_BETWEEN_OUTAGES = 6


class LakeFaults:
    def __init__(self, fleet, s3, seed):
        self.uri, self.struck = f"s3://{BUCKET}/faults-{seed}", Counter()
        self._fleet, self._s3, self._random = fleet, s3, random.Random(seed)
        self._names = count()
        self.running = [self._start(), self._start()]

    def _start(self):
        options = ("--to", self.uri, "--follow", "--interval", 0.2, "--json")
        name = f"publisher{next(self._names)}"
        return self._fleet.launch(name, "publish", *options, "--vars", f"{{plant_id: {PLANT}}}")

    def kill(self):
        """The older one, at some point of a pass. The other is at work too."""
        victim = self.running.pop(0)
        victim.wait_for(lambda: self._fleet.sessions(victim, "query ~ '^copy'"), "a read", 0.01)
        time.sleep(self._random.random() * 0.3)
        victim.stop(signal.SIGKILL)
        self.running.append(self._start())
        self.struck["kill"] += 1

    def outage(self, runner):
        self._s3.stop()
        try:
            for publisher in self.running:
                publisher.logs("does not answer", publisher.log.count("does not answer") + 1)
            # Curation goes on meanwhile.
            runner.next_cycle("active")
        finally:
            self._s3.start()
        self.struck["outage"] += 1

    def whole_pass(self):
        """Wait for one that begins after this call."""
        publisher = self.running[0]
        seen = len(publisher.cycles) + 1
        publisher.wait_for(lambda: [p for p in publisher.cycles[seen:] if not p["error"]], "a pass")

    def doubled_keys(self):
        tables = (lake_rows(f"{self.uri}/{PLANT}/{name}") for name in TYPES)
        return sum(len(rows) - len({row["row_id"] for row in rows}) for rows in tables)


def copy_tables(fleet):
    listed = "select table_schema, table_name from information_schema.tables"
    with closing(fleet.connect()) as connection:
        cursor, tables = connection.cursor(cursor_factory=RealDictCursor), {}
        for schema, name in fleet.sql(f"{listed} where table_schema ~ '^curated'"):
            if is_published(name):
                cursor.execute(f"select * from {schema}.{name}")
                tables[name] = cursor.fetchall()
    return tables


def run_lake_faults(fleet, s3, kills, seed, with_marts=False):
    """Return what was done. Fails unless the lake ends equal to the copy."""
    options = ("--interval", 1, "--force") if with_marts else OPTIONS
    stream, runner = Stream(fleet, seed), fleet.start("runner", *options)
    runner.reaches("active")
    with stream.flowing(per_second=30):
        faults = LakeFaults(fleet, s3, seed)
        for number in range(kills):
            faults.kill()
            if number % KILLS_BETWEEN_OUTAGES == KILLS_BETWEEN_OUTAGES // 2:
                faults.outage(runner)
                faults.whole_pass()
                assert faults.doubled_keys() == 0
    runner.next_cycle("active")
    assert runner.stop() == 0
    faults.whole_pass()
    assert [publisher.stop() for publisher in faults.running] == [0, 0]

    tables = copy_tables(fleet)
    assert differing(faults.uri, tables) == []
    for process in fleet.runners:
        assert SECRET not in process.log + str(process.cycles)
    return {
        "faults": dict(faults.struck),
        "writes": dict(stream.done),
        "rows": {name: len(rows) for name, rows in tables.items() if rows},
    }
