"""What one part of the soak runs on: a server, two clocks, a project, a lake and the processes."""

import json
import os
import signal
import time
from collections import namedtuple
from contextlib import closing, suppress
from datetime import timedelta
from itertools import count
from unittest.mock import patch

import psutil

from support.backend import MES_SCHEMA, write_profile
from support.failover.client import Client
from support.failover.fleet import Runner
from support.failover.launcher import Launcher
from support.lake import PLANT
from support.postgres import PostgresServer
from support.s3 import BUCKET, S3Server
from support.soak.clock import Clock, build_library
from support.soak.project import write_project
from support.soak.redo import WITH_INFO, Senzing

PATIENCE_SECONDS = 90
RUN = ("run", "--json", "--interval", 0.5, "--lease-timeout", 1, *WITH_INFO)
MODULES = ("start", "apps.publish.service", "commands.verify", "commands.status", "commands.run")
MODULES = [f"mes_curator.{name}" for name in MODULES]
# `work` is the kind of its open transaction, or None. `mark` changes with each statement.
Session = namedtuple("Session", "pid name work mark")
SESSIONS = """
    select pid, application_name, case
        when pid in (
            select pid from pg_locks where locktype = 'advisory'
            intersect select pid from pg_locks join pg_class on oid = relation
            where relnamespace = to_regnamespace('curated_marts')
        ) then 'a mart''s build'
        when backend_xid is not null and pid in (
            select pid from pg_locks where mode = 'RowExclusiveLock'
                and relation = to_regclass('curated.staging_write_status')
        ) then 'a type''s build'
        when xact_start is not null then 'another transaction'
    end, query_start
    from pg_stat_activity where backend_type = 'client backend' and application_name <> ''
"""


class Site(Client):
    def __init__(self, stack, folder, libraries, variant):
        self.folder, self.processes, self._numbers = folder, [], count()
        self._story = stack.enter_context((folder / "story.log").open("w", buffering=1))
        self.compared, library = variant.compared, build_library(libraries)
        self.database_clock = Clock(library, folder / "clock", timedelta(days=-3), variant.ahead)
        # Behind the files' times, each start would read the project twice. S3 allows little skew.
        most = timedelta(minutes=10) if variant.has_s3 else variant.ahead
        self.machine_clock = Clock(library, folder / "machine-clock", timedelta(), most)

        settings = {"shared_buffers": "32MB", "full_page_writes": "off", "max_wal_size": "64MB"}
        super().__init__(PostgresServer(**settings))
        self.server_seconds = 0
        self.start_server()
        stack.callback(self.stop_server, "immediate")
        self.sql("create schema dbo;" + MES_SCHEMA.replace("create table ", "create table dbo."))
        self.senzing = Senzing(self.server, folder, libraries, variant.senzing_schema)

        self.s3, self.lake = None, str(folder / "lake")
        if variant.has_s3:
            (folder / "s3").mkdir()
            self.s3, self.lake = stack.enter_context(S3Server(folder / "s3")), f"s3://{BUCKET}/soak"
            os.environ.update(self.s3.environment)

        variables = {"plant_id": PLANT} | variant.vars
        output = self.server.output(application_name="{{ env_var('PGAPPNAME', '') }}")
        project = write_project(folder / "project", variant.compared)
        profiles = write_profile(folder, output)
        self._options = ["--project-dir", project, "--profiles-dir", profiles]
        self._options += ["--vars", json.dumps(variables)]
        with patch.dict(os.environ, self.machine_clock.environment | self.senzing.environment):
            self._launcher = stack.enter_context(closing(Launcher(profiles, project, MODULES)))

    def tell(self, text):
        print(f"{self.database_clock.now()} {text}", file=self._story)

    # The database

    def rows(self, table, order="1"):
        """As dictionaries."""
        with self.cursor() as cursor:
            cursor.execute(f"select * from {table} order by {order}")
            names = [column.name for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    def sessions(self):
        return [Session(*row) for row in self.sql(SESSIONS)]

    def start_server(self):
        with patch.dict(os.environ, self.database_clock.environment):
            self.server.start()

    def stop_server(self, mode):
        """It is no child of this process, so its CPU time is counted here."""
        self.disconnect()
        first_line = (self.server.log.parent / "data" / "postmaster.pid").read_text().split()[0]
        server = psutil.Process(int(first_line))
        for process in (server, *server.children()):
            with suppress(psutil.NoSuchProcess):
                self.server_seconds += sum(process.cpu_times()[:4])
        self.server.stop(mode)

    # The processes

    def launch(self, role, *command):
        name = f"{role}-{next(self._numbers)}"
        (folder := self.folder / "logs" / name / "temp").mkdir(parents=True)
        command = [*command, *(["--host", name] if command[0] == "run" else [])]
        self.tell(f"{name}: curator {' '.join(map(str, command))}")
        arguments = [*command, *self._options]
        process = Process(
            self._launcher, name, arguments, folder.parent, False, {"PGAPPNAME": name}
        )
        self.processes.append(process)
        return process

    def command(self, *command):
        """It has to succeed."""
        process = self.launch("command", *command)
        assert process.wait() == 0, f"curator {command} failed:\n{process.output}{process.log}"
        return process

    def start_service(self, role):
        publish = ("publish", "--json", "--follow", "--interval", 2, "--to", self.lake)
        return self.launch(role, *{"runner": RUN, "publisher": publish}[role])

    def wait_until(self, lacking, every=0.05):
        """`lacking` says what is still to come, or gives nothing."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while what := lacking():
            assert time.monotonic() < deadline, f"After {PATIENCE_SECONDS} s: {what}"
            time.sleep(every)


class Process(Runner):
    # Its exit code after the signal that it was sent, and when to thaw it.
    must_exit_with = frozen_until = None

    @property
    def role(self):
        return self.host.split("-")[0]

    @property
    def output(self):
        return (self.folder / "stdout").read_text(encoding="utf-8")

    def thaw(self):
        self.frozen_until = None
        if self.exit_code is None:
            os.kill(self.pid, signal.SIGCONT)
