"""A seeded stream of MES's writes, and the comparison of the curated tables with it."""

import random
import threading
from collections import Counter
from contextlib import closing, contextmanager, suppress
from itertools import count

import psycopg2

from support.failover.fleet import NOW

# Type: its key, a text column to edit, and whether its deletes are curated.
TYPES = {
    "item_prod": ("row_id", "lot_no", True),
    "item_inv": ("row_id", "lot_no", True),
    "job_event": ("row_id", "comments", False),
}
WEIGHTS = {"insert": 10, "edit": 5, "delete": 2, "purge": 2}
# What each version should be, by a way that owes nothing to the curator's own statements.
WITNESS = """
create table history.replaced (name text, version jsonb);
create function history.witness() returns trigger language plpgsql as $$
begin
    insert into history.replaced values
    (tg_table_name, to_jsonb(old) || jsonb_build_object('replaced_at_utc', new.curated_at_utc));
    return null;
end $$
"""


class Stream:
    """Each write is one statement, which also keeps `history`: a restart cannot set them apart."""

    def __init__(self, fleet, seed):
        self.done = Counter()
        self._fleet, self._random, self._ids = fleet, random.Random(seed), count(1)
        fleet.sql("drop schema if exists history cascade; create schema history")
        for name in TYPES:
            fleet.sql(f"create table history.{name} (like dbo.{name}, how text)")
        fleet.sql(WITNESS)

    def watch_versions(self):
        """After the first load, and before the first write."""
        for name in TYPES:
            self._fleet.sql(
                f"create trigger witness after update on curated.{name} "
                "for each row execute function history.witness()"
            )

    def write(self, cursor):
        name = self._random.choice(list(TYPES))
        key, text, has_deletes = TYPES[name]
        (action,) = self._random.choices(list(WEIGHTS), list(WEIGHTS.values()))
        action = "purge" if action == "delete" and not has_deletes else action
        new = next(self._ids)
        # A young row, so that edits and deletes meet rows that are not curated yet.
        near = new - self._random.randrange(200)
        young = f"(select max({key}) from dbo.{name} where {key} <= {near})"
        # The real purge takes rows that are months old, and so were curated long ago.
        oldest = f"""(select min({key}) from dbo.{name} join curated.{name}
            using ({key}, last_edit_at) where {key} > {new - 2000})"""
        if action == "insert":
            sql = f"insert into dbo.{name} ({key}, last_edit_at) values ({new}, {NOW})"
        elif action == "edit":
            sql = (
                f"update dbo.{name} set {text} = {new}, last_edit_at = {NOW} where {key} = {young}"
            )
        else:
            sql = f"""
                with gone as (
                    delete from dbo.{name} where {key} = {oldest if action == "purge" else young}
                    returning *
                ), kept as (
                    insert into history.{name} select *, '{action}' from gone
                    where {key} in (select {key} from curated.{name})
                )
                insert into dbo.staging_db_deleted_log
                select {new}, {NOW}, '{name}', {key}, 'MES Client {action}' from gone"""
        cursor.execute(sql)
        self.done[action] += cursor.rowcount

    @contextmanager
    def flowing(self, per_second):
        stop, failures = threading.Event(), []

        def flow():
            try:
                while not stop.wait(0.1):
                    with suppress(psycopg2.OperationalError), closing(self._fleet.connect()) as mes:
                        # On a busy machine too, a write has to commit within the lookback.
                        mes.cursor().execute("set statement_timeout = '1s'")
                        while not stop.wait(1 / per_second):
                            self.write(mes.cursor())
            except Exception as error:
                failures.append(error)

        thread = threading.Thread(target=flow)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
        assert not failures, failures

    def differences(self):
        """{what is wrong: some keys}. Every column counts, and so does a row that is doubled."""
        found = {}
        for name, (key, _, has_deletes) in TYPES.items():
            ((columns,),) = self._fleet.sql(
                "select string_agg(column_name, ', ') from information_schema.columns"
                " where table_schema = 'dbo' and table_name = %s",
                name,
            )
            is_deleted = "is_deleted" if has_deletes else "false"
            live = f"(select {columns} from curated.{name} where not {is_deleted})"
            right = f"""(select {columns} from dbo.{name}
                union all select {columns} from history.{name} where how = 'purge')"""
            replaced = f"(select version from history.replaced where name = '{name}')"
            kept = f"(select to_jsonb(v) - 'curator_departure' from curated.{name}_versions as v)"
            keys_of = f"select version -> '{key}' as {key} from ({{}}) as versions (version)".format
            for fault, rows in {
                "changed without its version": keys_of(f"{replaced} except all {kept}"),
                "version doubled or made up": keys_of(f"{kept} except all {replaced}"),
                "missing or stale": f"{right} except all {live}",
                "wrongly live": f"{live} except all {right}",
                "not kept as deleted": f"""select {key} from history.{name} where how = 'delete'
                    except select {key} from curated.{name} where {is_deleted}""",
            }.items():
                if keys := self._fleet.sql(f"select {key} from ({rows}) as wrong limit 10"):
                    found[f"{name}: {fault}"] = [each for (each,) in keys]
        return found
