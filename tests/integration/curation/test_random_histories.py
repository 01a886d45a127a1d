"""Random histories of MES, against a reference model that is a dictionary.

Time is simulated: moving every stored time back is the same as the clock moving on.
"""

import os
import random
from collections import Counter, defaultdict
from datetime import timedelta
from itertools import count

import pytest

from support.history import compiled, departures
from support.site import MARKS, ago

SEEDS = range(int(os.environ.get("CURATOR_TEST_SEEDS", "2")))
TABLES = ("item_prod", "job_event")
ALL = ",".join(TABLES)
KEYS = range(7)
TIMES = {
    "mes.staging_db_deleted_log": ["deleted_time_utc"],
    "curated.staging_write_status": [*MARKS, "last_written_at_utc", "last_noted_at_utc"],
}
for name in TABLES:
    own = ["last_edit_at", "curated_at_utc", *(["deleted_at_utc"] if name == "item_prod" else [])]
    TIMES[f"mes.{name}"] = ["last_edit_at"]
    TIMES[f"curated.{name}"] = own
    TIMES[f"curated.{name}_versions"] = [*own, "replaced_at_utc"]
    TIMES[f"curated.{name}_departures"] = [
        *("departed_at_utc", "recorded_at_utc", "ended_at_utc"),
        *("happened_at_utc", "displaced_at_utc", "corrected_at_utc"),
    ]


class Copy:
    """What the copy of one table should hold. A row's values are (text, number of its write)."""

    def __init__(self, has_deletes):
        self.has_deletes = has_deletes
        # {key: each (values, is_deleted) that it has had}, and {key: why it left}.
        self.versions, self.departures = defaultdict(list), {}
        # Each (key, values) that was purged or lost, and whose key another row has taken.
        self.displaced = []

    def poll(self, mes, left_by, is_sweep, stamps):
        """`left_by` has the newest log entry of each key, since the last poll."""
        for key in self.versions.keys() - mes.keys() - self.departures.keys():
            if self.has_deletes and key in left_by:
                self.departures[key] = "purged" if left_by[key] == "Nightly Purge" else "deleted"
            elif is_sweep:
                self.departures[key] = "missing"
            if self.departures.get(key) == "deleted":
                self.versions[key].append((self.versions[key][-1][0], True))
        for key, values in mes.items():
            has_left = self.departures.pop(key, None)
            if not has_left and self.has_deletes and left_by.get(key) == "Nightly Purge":
                has_left = self.versions[key] and "purged"
            # What comes back with no later stamp is the same row, from a backup.
            if has_left in ("purged", "missing"):
                earlier = self.versions[key][-1][0]
                self.displaced += [(key, earlier)] * (stamps[values] > stamps[earlier])
            if self.versions[key][-1:] != [(values, False)]:
                self.versions[key].append((values, False))

    def live(self):
        now = [(key, each[-1][0]) for key, each in self.versions.items() if not each[-1][1]]
        return Counter((key, *values) for key, values in now + self.displaced)


class History:
    def __init__(self, site, seed):
        self.site, self.random, self.writes = site, random.Random(seed), count()
        self.mes = {table: {} for table in TABLES}
        self.left_by = {table: {} for table in TABLES}
        self.copies = {table: Copy(table == "item_prod") for table in TABLES}
        # Of each poll: its time, and the live rows of each table.
        self.polls, self.waited = [], timedelta()
        self.stamps = {}

    def write(self, table, key):
        # A late commit carries a stamp from before the last poll, within the lookback.
        # It has whole seconds, since a restore writes it back through a driver that may round.
        stamp = ago(seconds=self.random.choice([0, 0, 60, 200])).replace(microsecond=0)
        values = (self.random.choice(["a", "A", "a ", "ü", None]), next(self.writes))
        row = {"wo_id": values[0], "seq_no": values[1], "last_edit_at": stamp}
        if key in self.mes[table]:
            self.site.update(table, f"row_id = {key}", **row)
        else:
            self.site.insert(table, row_id=key, **row)
        self.mes[table][key], self.stamps[values] = values, stamp + self.waited

    def remove(self, table, key):
        if key in self.mes[table]:
            context = self.random.choice(["client", "client", None, "Nightly Purge"])
            self.site.delete(table, key, context)
            del self.mes[table][key]
            self.left_by[table][key] = context

    def edit_key(self, table, key):
        free = [each for each in KEYS if each not in self.mes[table]]
        if key in self.mes[table] and free:
            new, values = self.random.choice(free), (self.mes[table][key][0], next(self.writes))
            stamp = ago().replace(microsecond=0)
            row = {"row_id": new, "seq_no": values[1], "last_edit_at": stamp}
            self.site.update(table, f"row_id = {key}", **row)
            self.stamps[values] = stamp + self.waited
            self.site.log_delete(table, key, "key edited; application=MES Client")
            del self.mes[table][key]
            self.mes[table][new], self.left_by[table][key] = values, "key edited"

    def wait(self, *_):
        """Under a week in all, so that every row stays young."""
        minutes = self.random.choice([1, 4, 6, 70, 70, 3000 if self.waited.days < 3 else 1])
        self.waited += timedelta(minutes=minutes)
        for table, columns in TIMES.items():
            shifts = (f"{name} = {self._earlier(name, minutes)}" for name in columns)
            self.site.sql(f"update {table} set {', '.join(shifts)}")

    def _earlier(self, column, minutes):
        if self.site.name == "sqlserver":
            return f"dateadd(minute, -{minutes}, {column})"
        return f"{column} - interval '{minutes} minutes'"

    def trim_log(self):
        self.site.sql("delete from mes.staging_db_deleted_log")

    def back_up(self):
        return {
            table: (dict(self.mes[table]), self.site.rows(f"mes.{table}")) for table in TABLES
        }, self.waited

    def restore(self, tables, waited):
        self.trim_log()
        for table, (model, rows) in tables.items():
            self.mes[table], self.left_by[table] = dict(model), {}
            self.site.sql(f"delete from mes.{table}")
            for row in rows:
                stamp = row["last_edit_at"] - (self.waited - waited)
                self.site.insert(table, **row | {"last_edit_at": stamp})

    def poll(self, repair=False):
        before = {table: self.site.rows(f"curated.{table}") for table in TABLES}
        swept = {table: self.site.marks(table)["last_swept_at_utc"] for table in TABLES}
        if repair:
            assert "failed" not in self.site.command("verify", "--repair", "-s", ALL).stdout
        elif self.random.random() < 0.2:
            assert self.site.plain_dbt("run", "--select", *TABLES).success
        else:
            assert not any(each.get("error") for each in self.site.cycle(*TABLES)["types"])
        for table, copy in self.copies.items():
            is_sweep = self.site.marks(table)["last_swept_at_utc"] != swept[table]
            copy.poll(self.mes[table], self.left_by[table], is_sweep, self.stamps)
            self.left_by[table] = {}
            rows = self.site.rows(f"curated.{table}")
            assert versions_in(rows) == {key: each[-1:] for key, each in copy.versions.items()}
            assert departures(self.site, table) == copy.departures
            assert_only_changes_are_rewritten(before[table], rows)
        self.polls.append((ago() + self.waited, {t: c.live() for t, c in self.copies.items()}))

    def assert_all_can_be_read_back(self):
        for table, copy in self.copies.items():
            older = self.site.rows(f"curated.{table}_versions", "replaced_at_utc")
            assert versions_in(older + self.site.rows(f"curated.{table}")) == copy.versions
            rows = f"{{{{ as_of('{table}', '2222-02-02 02:02:02.222222') }}}}"
            sql = compiled(self.site, f"select row_id, wo_id, seq_no from {rows} as found")
            for time, live in self.polls:
                day, clock = (time - self.waited).isoformat(" ", "microseconds").split()
                then = sql.replace("2222-02-02", day).replace("02:02:02.222222", clock)
                found = self.site.sql(then.replace(":", r"\:"))
                assert Counter(found) == live[table]


def versions_in(rows):
    found = defaultdict(list)
    for row in rows:
        found[row["row_id"]].append(((row["wo_id"], row["seq_no"]), row.get("is_deleted", False)))
    return found


def assert_only_changes_are_rewritten(before, after):
    previous = {row["row_id"]: row for row in before}
    for row in after:
        old = previous.get(row["row_id"], {})
        changed = {name for name, value in old.items() if row[name] != value}
        assert ("curated_at_utc" in changed) == bool(changed - {"curated_at_utc"})


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.every_database
def test_the_copy_and_its_past_equal_the_reference_model(site, seed):
    history = History(site, seed)
    steps = {history.write: 7, history.remove: 4, history.edit_key: 2, history.wait: 1}
    site.cycle(*TABLES)
    for poll in range(15):
        for step in history.random.choices(
            list(steps), list(steps.values()), k=history.random.randrange(12)
        ):
            step(history.random.choice(TABLES + TABLES[:1]), history.random.choice(KEYS))
        history.poll()
        if history.random.random() < 0.3:
            history.trim_log()
        if poll == 6:
            backup = history.back_up()
        if poll == 10:
            history.restore(*backup)
            history.poll(repair=True)

    history.assert_all_can_be_read_back()
    assert max(map(len, history.copies["item_prod"].versions.values())) > 2
    is_lacking = "missing" in history.copies["item_prod"].departures.values()
    assert site.command("verify", "-s", ALL).exit_code == is_lacking
