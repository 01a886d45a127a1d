"""Runner processes on one PostgreSQL server, and what a test needs to watch and stall them."""

import json
import os
import signal
import time
from contextlib import closing, contextmanager

from support.backend import MES_SCHEMA, write_profile
from support.failover.client import Client
from support.postgres import PASSWORD

# Only a failing test waits this long.
PATIENCE_SECONDS = 180
NOW = "(clock_timestamp() at time zone 'UTC')"

# A trigger that calls this waits while the test holds the advisory lock, whatever the lock timeout.
GATE = """
create function dbo.gate() returns trigger language plpgsql set lock_timeout = 0 as $$
begin perform pg_advisory_xact_lock_shared(1); return new; end $$
"""
# Where a runner can be stalled while it curates item_prod: the trigger's event, table and row.
GATES = {
    "before the rows": ("insert", "item_prod", "true"),
    "before the mark": (
        "update of curated_through_utc",
        "staging_write_status",
        "new.staging_type_id = 'item_prod'",
    ),
    "in the commit": (
        "update of curated_through_utc",
        "staging_write_status",
        "new.staging_type_id = 'item_prod'",
    ),
    "after the commit": ("insert or update", "staging_run_log", "new.step = 'item_prod'"),
}


def wait_for(condition, what, every=0.1):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}."
        time.sleep(every)
    return found


class Runner:
    def __init__(self, launcher, host, arguments, folder, parse, environment=None):
        self.host, self.folder, self._launcher, self._code = host, folder, launcher, None
        self._cycles, self._bytes_read = [], 0
        self.pid = launcher.start(arguments, folder, parse, environment)

    @property
    def exit_code(self):
        if self._code is None:
            self._code = self._launcher.exit_code(self.pid)
        return self._code

    @property
    def log(self):
        path = self.folder / "stderr"
        return path.read_text(encoding="utf-8") if path.is_file() else ""

    @property
    def cycles(self):
        path = self.folder / "stdout"
        if path.is_file():
            with path.open("rb") as output:
                output.seek(self._bytes_read)
                *lines, _unfinished = output.read().split(b"\n")
            self._bytes_read += sum(len(line) + 1 for line in lines)
            self._cycles += map(json.loads, lines)
        return self._cycles

    def temporary_files(self):
        return list((self.folder / "temp").rglob("*"))

    def send(self, number):
        assert self.exit_code is None, f"{self.host} has exited with {self.exit_code}:\n{self.log}"
        os.kill(self.pid, number)

    def wait(self):
        wait_for(lambda: self.exit_code is not None, f"{self.host} to exit")
        return self.exit_code

    def stop(self, number=signal.SIGTERM):
        self.send(number)
        return self.wait()

    def wait_for(self, condition, what, every=0.1):
        """Fails at once when the runner exits first."""

        def is_met():
            code, found = self.exit_code, condition()
            assert found or code is None, f"{self.host} exited with {code} before {what}."
            return found

        return wait_for(is_met, f"{what} from {self.host}", every)

    def logs(self, text, times=1):
        self.wait_for(lambda: self.log.count(text) >= times, f"the message '{text}'")

    def reaches(self, state, after=0):
        """Wait for a cycle that ended in this state, past the first `after`, and return it."""

        def found():
            return [c for c in self.cycles[after:] if c["state"] == state and not c["error"]]

        return self.wait_for(found, f"a cycle that is {state}")[0]

    def next_cycle(self, state):
        """As reaches(), for a cycle that has not yet begun."""
        return self.reaches(state, after=len(self.cycles) + 1)


class Fleet(Client):
    def __init__(self, server, launcher, folder):
        super().__init__(server)
        self.runners, self._launcher, self._folder = [], launcher, folder
        for schema in ("dbo", "curated", "curated_marts"):
            self.sql(f"drop schema if exists {schema} cascade")
        self.sql("create schema dbo;" + MES_SCHEMA.replace("create table ", "create table dbo."))
        self.sql(GATE)

    def start(self, host, *options, **how):
        """`curator run`."""
        return self.launch(host, "run", "--json", "--host", host, *options, **how)

    def launch(self, host, *command, profile=None, parse=False, stdout=None):
        """`profile` changes the target, and `stdout` is a path to write to."""
        folder = self._folder / f"{len(self.runners)}-{host}"
        write_profile(folder, self.server.output(application_name=host, **profile or {}))
        (folder / "temp").mkdir()
        if stdout:
            (folder / "stdout").symlink_to(stdout)
        arguments = [*command, "--profiles-dir", folder]
        self.runners.append(Runner(self._launcher, host, arguments, folder, parse))
        return self.runners[-1]

    def holder(self):
        return self.sql("select mes_curator_service_host from curated.staging_curator_status")[0][0]

    def age_lease(self):
        """As if the holder had been silent for an hour."""
        self.sql(
            "update curated.staging_curator_status"
            " set service_last_ran_utc = service_last_ran_utc - interval '1 hour'"
        )

    @contextmanager
    def server_down(self, mode="fast"):
        self.disconnect()
        self.server.stop(mode)
        try:
            yield
        finally:
            self.server.start()

    @contextmanager
    def gate(self, point):
        """Until the block ends, a runner that comes to this point of item_prod stalls there."""
        event, table, row = GATES[point]
        deferred = "initially deferred" if point == "in the commit" else ""
        with closing(self.connect()) as keeper:
            keeper.cursor().execute("select pg_advisory_lock(1)")
            self.sql(
                f"drop trigger if exists gate on curated.{table};"
                f"create constraint trigger gate after {event} on curated.{table} {deferred}"
                f" for each row when ({row}) execute function dbo.gate()"
            )
            yield

    def sessions(self, runner, condition="true"):
        query = f"select pid from pg_stat_activity where application_name = %s and {condition}"
        return [pid for (pid,) in self.sql(query, runner.host)]

    def stalled(self, runner):
        """Wait until the runner is at the gate, and return its session's id."""
        waiting = "wait_event = 'advisory' and query not like '%%advisory%%'"
        return runner.wait_for(lambda: self.sessions(runner, waiting), "a stall at the gate")[0]

    def close(self):
        """Also checks what holds for every run: no crash, and no password in anything written."""
        for runner in self.runners:
            if runner.exit_code is None:
                runner.stop(signal.SIGKILL)
        self.disconnect()
        for runner in self.runners:
            assert "Traceback" not in runner.log, runner.log
            for path in runner.folder.rglob("*"):
                if path.is_file() and path.name != "profiles.yml":
                    assert PASSWORD.encode() not in path.read_bytes(), path
