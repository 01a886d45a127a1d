"""The faults. Each strikes what is connected, and has sent a statement since it was last struck."""

import os
import signal
import time
from collections import Counter
from datetime import timedelta

# A new process costs the most.
WEIGHTS = {
    "kill": 6,
    "stop": 2,
    "freeze": 26,
    "cut": 26,
    "restart": 2,
    "crash": 4,
    "database's clock": 14,
    "machines' clock": 10,
}
# No clock steps in the first load, so no row needs an audit.
IN_THE_LOAD = {"kill": 3, "stop": 1, "freeze": 3, "cut": 6, "restart": 1, "crash": 2}
ON_A_PROCESS = ("kill", "stop", "freeze", "cut")
# Within the lookback, past it, past the sweep's period, past its window, and absurd.
STEPS = [timedelta(minutes=n) for n in (0.05, 0.05, 3, 3, 7, 7, 20, 180, 2 * 1440, 400 * 1440)]
# What a fault waits for, for a while. Then it takes any moment.
AIMS = {
    "a type's build": 14,
    "a mart's build": 2,
    "a publisher's pass": 2,
    "a redo block": 1,
    None: 1,
}
SECONDS_OF_AIMING = 0.8


class Faults:
    def __init__(self, site, plant, random):
        self.kinds, self.moments, self.targets = Counter(), Counter(), Counter()
        self._site, self._plant, self._random = site, plant, random
        # For each process, its statements when it was last struck.
        self._seen = {}
        self._kind = self._aim = self._aim_until = None

    def try_one(self, processes, is_loading=False):
        """True if it has struck. A first load is struck only in a build."""
        if not self._kind:
            kinds = IN_THE_LOAD if is_loading else WEIGHTS
            (self._kind,) = self._random.choices(list(kinds), list(kinds.values()))
            (self._aim,) = self._random.choices(list(AIMS), list(AIMS.values()))
            self._aim_until = time.monotonic() + (0 if is_loading else SECONDS_OF_AIMING)
        kind, sessions = self._kind, self._site.sessions()
        live = {p.host: p for p in processes if not p.frozen_until and p.must_exit_with is None}
        fresh = [s for s in sessions if s.name in live and s not in self._seen.get(s.name, ())]
        if is_loading:
            fresh = [s for s in fresh if s.work == "a type's build"]
        if kind == "stop":
            fresh = [s for s in fresh if live[s.name].role != "command"]
        aimed = [s for s in fresh if self._aim in (None, self._moment(s))]
        busy = [s for s in fresh if s.work]
        if not (chosen := aimed if time.monotonic() < self._aim_until else aimed or busy or fresh):
            return False
        session = self._random.choice(chosen)
        target, moment = live[session.name], self._moment(session)
        moment = "the first load" if is_loading else moment
        if target.exit_code is not None or not (name := self._strike(kind, target, session)):
            return False
        for host in [target.host] if kind in ON_A_PROCESS else live:
            self._seen[host] = sessions
        self._site.tell(f"FAULT: {name}, with {target.host} in {moment}.")
        self.kinds[name] += 1
        self.moments[moment] += 1
        self.targets[target.role if kind in ON_A_PROCESS else "all"] += 1
        self._kind = None
        return True

    def stop_s3(self):
        """In a pass. A new server needs so long that a part does this once."""
        self._site.s3.stop()
        self._site.s3.start()
        self._site.tell("FAULT: S3 was killed.")
        self.kinds["kill of S3"] += 1
        self.moments["a publisher's pass"] += 1
        self.targets["publisher"] += 1

    def _moment(self, session):
        """A publisher is connected only during a pass."""
        if session.name.startswith("publisher"):
            return "a publisher's pass"
        is_draining = self._site.senzing.is_working() and session.name == self._holder()
        return session.work or ("a redo block" if is_draining else "no transaction")

    def _holder(self):
        return self._site.sql(
            "select mes_curator_service_host from curated.staging_curator_status"
        )[0][0]

    def _strike(self, kind, target, session):
        """The fault's name, or None if it has missed."""
        site = self._site
        if kind == "cut":
            return kind if site.sql("select pg_terminate_backend(%s)", session.pid)[0][0] else None
        if kind in ("kill", "stop"):
            target.must_exit_with = -signal.SIGKILL if kind == "kill" else 0
            os.kill(target.pid, signal.SIGKILL if kind == "kill" else signal.SIGTERM)
        elif kind == "freeze":
            is_long = self._random.random() < 0.3
            target.frozen_until = time.monotonic() + (1.8 if is_long else 0.3)
            os.kill(target.pid, signal.SIGSTOP)
            return "freeze, past the lease" if is_long else "freeze, brief"
        elif kind in ("restart", "crash"):
            self._plant.disconnect()
            site.stop_server("fast" if kind == "restart" else "immediate")
            site.start_server()
            return f"{kind} of the database"
        else:
            clock = site.database_clock if kind.startswith("database") else site.machine_clock
            return f"{kind} {self._step(clock)}"
        return kind

    def _step(self, clock):
        steps = [sign * step for step in STEPS for sign in (1, -1)]
        step = self._random.choice(
            [s for s in steps if clock.least <= clock.offset + s <= clock.most]
        )
        clock.offset += step
        self._site.tell(f"{clock.environment['SOAK_CLOCK']} steps by {step}, to {clock.offset}.")
        return "forward" if step > timedelta() else "back"
