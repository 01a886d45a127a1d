"""MES under the soak: the reference model's plant, on the database's clock."""

import re
from datetime import timedelta

from support.true_plant import DAY, HOUR, KEYS, LINES, LOGGED, PURGED, TruePlant

NAMED, UNNAMED, DELETE = "Nightly Purge", "DB maintenance", "MES Client"
# Older than any row that looks recent, however far back the clock has gone.
KEPT = 14 * DAY


class SoakPlant(TruePlant):
    def __init__(self, site, seed):
        self._site, self._late, self._stamp = site, None, None
        self._connection = site.connect()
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
            self._connection = self._site.connect()
        self._note_what_was_polled()
        action(self)
        self.send()
        has_written = self._connection.get_transaction_status()
        self._connection.commit()
        return bool(has_written)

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
        self._late = self._site.connect(), self._site.database_clock.now()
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
        """What the gate has passed. A job has no event, so it goes by its last edit."""
        context = self.random.choice([NAMED, NAMED, UNNAMED])
        for table in PURGED:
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

    def _note_what_was_polled(self):
        for table in (*LOGGED, "job", "job_history", "oee_exec"):
            key = ", ".join(KEYS[table])
            same = f"dbo.{table} as mes join curated.{table} as copy using ({key}, last_edit_at)"
            polled = set(self._site.sql(f"select {key} from {same}"))
            for row in self.rows[table]:
                row.is_curated = row.key in polled


WEIGHTS = {
    SoakPlant.produce: 6,
    SoakPlant.count_on: 5,
    SoakPlant.correct_a_quantity: 3,
    SoakPlant.edit_with_no_stamp: 2,
    SoakPlant.edit_a_key: 2,
    SoakPlant.delete_production: 2,
    SoakPlant.reclassify: 2,
    SoakPlant.merge_events: 1,
    SoakPlant.work_a_shift: 1,
    SoakPlant.correct_a_runs_start: 1,
    SoakPlant.close_a_job: 0.5,
    SoakPlant.set_a_default_rate: 0.5,
}
