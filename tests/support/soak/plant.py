"""MES under the soak: the reference model's plant, on the database's clock."""

import re
from datetime import timedelta

from support.plant import JAM, RUN
from support.true_plant import DAY, HOUR, KEYS, LINES, LOGGED, PURGED, TruePlant

NAMED, UNNAMED, DELETE = "Nightly Purge", "DB maintenance", "MES Client"
# Older than any row that looks recent, however far back the clock has gone.
KEPT = 14 * DAY


class SoakPlant(TruePlant):
    def __init__(self, site, seed):
        self._site, self._late, self._stamp = site, None, None
        self._connection = site.connect(autocommit=False)
        # The date of the purge whose gate is running. Nothing older may change meanwhile.
        self.gated = None
        super().__init__(self, seed, clock=lambda: self._stamp or site.database_clock.now())
        for days in range(401, 421):
            self._shift(self.random.choice(LINES), self.now - days * DAY, 8 * HOUR)
        self.send()
        self._connection.commit()

    def sql(self, statement, **values):
        """TruePlant sends its statements here."""
        statement = re.sub(r":(\w+)", r"%(\1)s", statement.replace("mes.", "dbo."))
        with self._connection.cursor() as cursor:
            cursor.execute(statement, values)
            self._site.tell(f"MES: {cursor.query.decode()}")

    def act(self, action):
        """In one transaction. True if it has written anything."""
        if self._connection.closed:
            self._connection = self._site.connect(autocommit=False)
        action(self)
        self.send()
        has_written = self._connection.get_transaction_status()
        self._connection.commit()
        return bool(has_written)

    def note_what_was_polled(self):
        """Only those rows are deleted, purged or given another key."""
        for table in (*LOGGED, "job", "job_history", "oee_exec"):
            key = ", ".join(KEYS[table])
            same = f"dbo.{table} as mes join curated.{table} as copy using ({key}, last_edit_at)"
            polled = set(self._site.sql(f"select {key} from {same}"))
            for row in self.rows[table]:
                row.is_curated = row.key in polled

    def disconnect(self):
        """Before the database stops."""
        self._connection.close()
        if self._late:
            self._late[0].close()
        self._late = None

    def commit_late(self, action):
        """Ends the transaction that the last call began, with that time's stamp and number."""
        late, usual, has_written = self._late, self._connection, False
        if late:
            self._connection, self._stamp = late
            has_written = self.act(action)
            self._connection.close()
            self._connection, self._stamp = usual, None
        self._late = self._site.connect(autocommit=False), self._site.database_clock.now()
        self._late[0].cursor().execute("select txid_current()")
        return has_written

    # What it does, beside what any TruePlant does

    def work_a_shift(self):
        if self._free_hours:
            super().work_a_shift()

    def produce(self):
        """Often under a key that was purged or deleted."""
        shift = self.random.choice([r for r in self.rows["shift_history"] if r.time > self._young])
        place = {"ent_id": shift["ent_id"], "shift_start_utc": shift.time}
        made = {"qty_prod": self.random.randrange(1, 99), "good_prod": self.random.random() < 0.8}
        key = {"row_id": self._free_key(), "last_edit_at": self._now()}
        self._add("item_prod", shift.time, **place, **made, **key)

    def log_an_event(self):
        shift = self.random.choice([r for r in self.rows["shift_history"] if r.time > self._young])
        seconds = (shift["shift_end_utc"] - shift.time).seconds
        time = shift.time + timedelta(seconds=self.random.randrange(seconds))
        if all(row.time != time for row in self.rows["util_history"]):
            event = {"event_time_utc": time, "reas_cd": self.random.choice([RUN, JAM])}
            key = {"log_id": next(self._ids), "last_edit_at": self._now()}
            self._add("util_history", time, ent_id=shift["ent_id"], **event, **key)

    def change_a_reason(self):
        if row := self._pick("util_history"):
            self._update(row, reas_cd=RUN if row["reas_cd"] == JAM else JAM)

    def count_on(self):
        """As a counter does, whether or not a poll has seen the last value."""
        rows = [row for row in self.rows["item_prod"] if row.is_in_mes and row.time > self._young]
        if rows:
            row = self.random.choice(rows)
            self._update(row, qty_prod=row["qty_prod"] + 1)

    def edit_with_no_stamp(self, before=None):
        """Only an audit finds it, or the gate of the purge that is about to take it."""
        if rows := [row for row in self._in_mes("item_prod") if not before or row.time < before]:
            row = self.random.choice(rows)
            self._update(row, qty_prod=row["qty_prod"] + 100, last_edit_at=row["last_edit_at"])

    def edit_a_key(self):
        if row := self._pick("item_prod"):
            old = {"table_name": "item_prod", "key_value": str(row["row_id"])}
            entry = {"row_id": next(self._ids), "deleted_time_utc": self._clock(), **old}
            self._update(row, row_id=next(self._ids))
            self._insert("staging_db_deleted_log", [entry | {"context": f"key edited; {DELETE}"}])

    def set_a_default_rate(self):
        """A rate holds from its stamp, so that has to be after every shift."""
        if self._now() >= self.now and self._in_mes("oee_exec"):
            super().set_a_default_rate()

    def next_purge_date(self):
        """A few days from the old end, or None."""
        times = {row.time for row in self.rows["shift_history"] if row.is_in_mes}
        times = sorted(time for time in times if time < self._young)[: self.random.randint(1, 3)]
        return times[-1] + 12 * HOUR if times else None

    def purge(self):
        """What the gate has passed. A job has no event, so it goes by its last edit.

        It spares a type that is compared, where no operator could tell it from the deletes.
        """
        context = self.random.choice([NAMED, NAMED, UNNAMED])
        for table in (name for name in PURGED if name not in self._site.compared):
            rows = [row for row in self.rows[table] if row.is_in_mes and row.time < self.gated]
            old = [row for row in rows if table != "job" or row["last_edit_at"] < self.gated]
            self._remove(old, context)

    def purge_and_reuse(self):
        """So that no poll sees the keys free."""
        self.purge()
        self.gated = None
        self.work_a_shift()
        self.produce()

    @property
    def _young(self):
        return self.now - KEPT

    def _free_key(self):
        rows = self.rows["item_prod"]
        free = sorted({row.key for row in rows} - {row.key for row in rows if row.is_in_mes})
        return (
            self.random.choice(free)[0] if free and self.random.random() < 0.6 else next(self._ids)
        )

    def _in_mes(self, table):
        oldest = self.gated or self.now - timedelta(days=9999)
        return [row for row in super()._in_mes(table) if table not in PURGED or row.time >= oldest]

    def _insert(self, table, rows):
        """A type that is compared has no trigger."""
        if rows[0].get("table_name") not in self._site.compared:
            super()._insert(table, rows)


# These need no row that a poll has seen.
DURING_THE_LOAD = {SoakPlant.produce: 8, SoakPlant.count_on: 8, SoakPlant.log_an_event: 1.5}
WEIGHTS = DURING_THE_LOAD | {
    SoakPlant.correct_a_quantity: 3,
    SoakPlant.edit_with_no_stamp: 1,
    SoakPlant.edit_a_key: 1.5,
    SoakPlant.delete_production: 1.5,
    SoakPlant.reclassify: 1.5,
    SoakPlant.change_a_reason: 1,
    SoakPlant.merge_events: 1,
    SoakPlant.work_a_shift: 0.3,
    SoakPlant.correct_a_runs_start: 0.3,
    SoakPlant.close_a_job: 0.2,
    SoakPlant.set_a_default_rate: 0.1,
}
