"""A plant whose every row knows the truth: whether MES still has it, and whether it is true.

It edits a site's MES at random, and computes each shift's figures in plain Python.
"""

import random
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from itertools import count

from support.plant import JAM, RUN
from support.site import ago

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
JOB = ("wo_id", "oper_id", "seq_no")
KEYS = {
    "oee_exec": ("ent_id",),
    "util_reas": ("reas_cd",),
    "shift_history": ("ent_id", "shift_start_utc"),
    "job": JOB,
    "job_history": ("ent_id", *JOB, "job_start_utc"),
    "util_history": ("log_id",),
    "item_prod": ("row_id",),
}
LOGGED = ("util_history", "item_prod")
PURGED = ("shift_history", "job", "job_history", *LOGGED)
# The second is no default, and the last two are also those of real deletes.
PURGE_CONTEXTS = ("Nightly Purge", "DB maintenance", "cleanup, batch {}", "MES Client", None)
LINES = (1, 2)
SHORTEST_RETENTION = 10 * DAY


@dataclass(eq=False)
class Row:
    table: str
    values: dict
    # When its event happened, which is what a purge goes by.
    time: object
    is_in_mes: bool = True
    is_true: bool = True
    is_curated: bool = False
    # For a run, the job that it is a run of.
    job: "Row | None" = None

    @property
    def key(self):
        return tuple(self.values[name] for name in KEYS[self.table])

    def __getitem__(self, name):
        return self.values[name]


class TruePlant:
    def __init__(self, site, seed, purge_age_days=None, clock=ago):
        self._clock = clock
        self.site, self.random, self.now = site, random.Random(seed), self._now()
        self.rows, self._unsent, self._ids = defaultdict(list), [], count(1)
        # By that var's own rule, an older row that leaves is purged, whoever deleted it.
        self._oldest_delete = self.now - (purge_age_days or 9999) * DAY + HOUR
        self._free_hours = [self.now - n * HOUR for n in range(2, 24)]
        self._context = self.random.choice(PURGE_CONTEXTS)
        self._spares = self.random.choice([0, 0, 0.1, 0.3])
        self._spared = set()
        start = self.now - 500 * DAY
        for reas_cd in (RUN, JAM):
            flags = {"runtime": reas_cd == RUN, "downtime": reas_cd == JAM}
            self._add("util_reas", start, reas_cd=reas_cd, reas_desc="first", **flags)
        for ent_id in LINES:
            self._add("oee_exec", start, ent_id=ent_id, def_prod_rate=60, prod_uom=3, batch_size=1)
        oldest = self.random.choice([15, 40, 400])
        for days in [*self.random.sample(range(3, oldest), 11), 1.5]:
            for ent_id in LINES:
                self._shift(ent_id, self.now - days * DAY, 8 * HOUR)
        self.send()

    # What a plant does

    def work_a_shift(self):
        """Often under the keys of rows that MES has purged."""
        start = self._free_hours.pop()
        self._shift(self.random.choice(LINES), start, HOUR, stamp=self._now(), reuses=True)

    def correct_a_quantity(self):
        if row := self._pick("item_prod"):
            self._update(row, qty_prod=self.random.randrange(1, 99))

    def delete_production(self):
        if row := self._pick("item_prod", self._oldest_delete):
            self._remove([row], "MES Client", is_true=False)

    def reclassify(self):
        if row := self._pick("item_prod", self._oldest_delete):
            self._remove([row], "MES Client", is_true=False)
            values = row.values | {"row_id": next(self._ids), "good_prod": not row["good_prod"]}
            self._add("item_prod", row.time, **values | {"last_edit_at": self._now()})

    def merge_events(self):
        if row := self._pick("util_history", self._oldest_delete):
            self._remove([row], "MES Client", is_true=False)

    def correct_a_runs_start(self):
        if row := self._pick("job_history"):
            length = row["job_end_utc"] - row["job_start_utc"]
            self._update(row, job_start_utc=row["job_start_utc"] + length / 8)

    def remove_a_shift(self):
        """Its type's deletes are never curated, so it stays true."""
        if row := self._pick("shift_history"):
            self._remove([row], "MES Client")

    def close_a_job(self):
        if row := self._pick("job"):
            self._update(row, state_cd=next(self._ids))

    def retire_a_reason(self):
        if row := self._pick("util_reas"):
            self._update(row, reas_desc="retired")
            self._remove([row], "MES Client")

    def set_a_default_rate(self):
        """Every shift has ended, so none has this rate."""
        self._update(self._pick("oee_exec"), def_prod_rate=self.random.randrange(61, 999))

    def purge(self):
        """Whole days from the old end: one, several, or all that are old."""
        days = sorted(
            {row.time.date() for t in PURGED for row in self._in_mes(t) if self._is_due(row)}
        )
        if not days:
            return
        last = days[min(self.random.choice([0, 0, 1, 3, 99]), len(days) - 1)]
        context = self._context and self._context.format(next(self._ids))
        for table in PURGED:
            due = [r for r in self._in_mes(table) if self._is_due(r) and r.time.date() <= last]
            self._spared |= set(self.random.sample(due, int(len(due) * self._spares)))
            taken = [row for row in due if row not in self._spared]
            as_old = [r for r in self.rows[table] if r.is_in_mes and r.time.date() <= last]
            # By the rule itself, one row that leaves while others as old stay is a delete.
            if len(taken) > 1 or len(as_old) == 1:
                self._remove(taken, context)

    # The truth

    def figures(self, also=()):
        """{(line, start of a shift): (runtime, downtime, expected, good, rejected)}."""

        def counting(table, ent_id):
            rows = (row for row in self.rows[table] if row["ent_id"] == ent_id)
            return [row for row in rows if row.is_true or row in also]

        found = {}
        for shift in self.rows["shift_history"]:
            ent_id, start, end = (*shift.key, shift["shift_end_utc"])
            events = sorted(counting("util_history", ent_id), key=lambda row: row.time)
            seconds, expected = {RUN: 0, JAM: 0}, 0
            for event, until in zip(events, [*(row.time for row in events[1:]), end], strict=False):
                span = max(event.time, start), min(until, end)
                seconds[event["reas_cd"]] += _overlap(span, span)
                if event["reas_cd"] == RUN:
                    expected += self._expected(span, counting("job_history", ent_id))
            made = [row for row in counting("item_prod", ent_id) if row.time == start]
            good, bad = (
                sum(r["qty_prod"] for r in made if r["good_prod"] is g) for g in (True, False)
            )
            found[ent_id, start] = (seconds[RUN], seconds[JAM], expected, good, bad)
        return found

    def _expected(self, span, runs):
        expected = _overlap(span, span) * 60 / 3600
        for run in runs:
            seconds = _overlap(span, (run["job_start_utc"], run["job_end_utc"]))
            expected += seconds * ((run.job["est_prod_rate"] or 60) - 60) / 3600
        return expected

    def was_polled(self):
        """The purge may have another context by the next poll."""
        if self.random.random() < 0.25:
            self._context = self.random.choice(PURGE_CONTEXTS)
        for rows in self.rows.values():
            for row in rows:
                row.is_curated = True

    # MES

    def send(self):
        """Insert the rows that have been added, with one statement for each table."""
        for table in KEYS:
            if rows := [row.values for row in self._unsent if row.table == table]:
                self._insert(table, rows)
        self._unsent = []

    def _now(self):
        return self._clock().replace(microsecond=0)

    def _shift(self, ent_id, start, length, stamp=None, reuses=False):
        line, end = {"ent_id": ent_id, "last_edit_at": stamp or start}, start + length
        self._add("shift_history", start, **line, shift_start_utc=start, shift_end_utc=end)
        order = {"wo_id": self._key("job", reuses, "WO-{}"), "oper_id": "10", "seq_no": 0}
        rate = {"est_prod_rate": self.random.choice([None, 100, 200, 400]), "prod_uom": 3}
        job = self._add("job", start, **order, **rate, last_edit_at=stamp or start)
        run = {"job_start_utc": start, "job_end_utc": start + length * 0.75}
        self._add("job_history", start, **line, **order, **run).job = job
        for n in range(self.random.randint(1, 4)):
            time, log_id = start + n * length / 4, self._key("util_history", reuses)
            event = {"event_time_utc": time, "reas_cd": (RUN, JAM)[n % 2]}
            self._add("util_history", time, **line, log_id=log_id, **event)
        for _ in range(self.random.randint(0, 4)):
            made = {
                "qty_prod": self.random.randrange(1, 99),
                "good_prod": self.random.random() < 0.8,
            }
            row_id = self._key("item_prod", reuses)
            self._add("item_prod", start, **line, row_id=row_id, shift_start_utc=start, **made)

    def _key(self, table, reuses, form=None):
        taken = {row.key[0] for row in self.rows[table] if row.is_in_mes or not row.is_true}
        free = sorted({row.key[0] for row in self.rows[table]} - taken)
        if reuses and free and self.random.random() < 0.7:
            return self.random.choice(free)
        return form.format(next(self._ids)) if form else next(self._ids)

    def _add(self, table, time, **values):
        row = Row(table, {"last_edit_at": time} | values, time)
        self.rows[table].append(row)
        self._unsent.append(row)
        return row

    def _in_mes(self, table):
        """Only rows that a poll has seen are changed: the curator cannot know of another."""
        return [row for row in self.rows[table] if row.is_in_mes and row.is_curated]

    def _is_due(self, row):
        return row.time.date() < (self.now - SHORTEST_RETENTION).date() and row not in self._spared

    def _pick(self, table, since=None):
        rows = [row for row in self._in_mes(table) if not since or row.time > since]
        return self.random.choice(rows) if rows else None

    def _update(self, row, **values):
        values.setdefault("last_edit_at", self._now())
        assignments = ", ".join(f"{name} = :{name}" for name in values)
        where, key = _where([row])
        self.site.sql(f"update mes.{row.table} set {assignments} where {where}", **values, **key)
        row.values |= values
        # An edit that is purged before a poll has seen it is lost to anyone.
        row.is_curated = row.table in ("job", "util_reas", "oee_exec")

    def _remove(self, rows, context, is_true=True):
        if not rows:
            return
        table, (where, keys) = rows[0].table, _where(rows)
        self.site.sql(f"delete from mes.{table} where {where}", **keys)
        for row in rows:
            row.is_in_mes, row.is_true = False, is_true
        if table in LOGGED:
            entry = {"table_name": table, "context": context, "deleted_time_utc": self._clock()}
            entries = [
                entry | {"row_id": next(self._ids), "key_value": str(r.key[0])} for r in rows
            ]
            self._insert("staging_db_deleted_log", entries)

    def _insert(self, table, rows):
        names = list(rows[0])
        lists = (", ".join(f":{name}_{n}" for name in names) for n in range(len(rows)))
        values = {f"{name}_{n}": row[name] for n, row in enumerate(rows) for name in names}
        sql = f"insert into mes.{table} ({', '.join(names)}) values ({'), ('.join(lists)})"
        self.site.sql(sql, **values)


def _where(rows):
    names = KEYS[rows[0].table]
    tests = (" and ".join(f"{name} = :{name}_{n}" for name in names) for n in range(len(rows)))
    return " or ".join(tests), {f"{k}_{n}": row[k] for n, row in enumerate(rows) for k in names}


def _overlap(one, other):
    return max((min(one[1], other[1]) - max(one[0], other[0])).total_seconds(), 0)
