"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

USER = "curator"
# Characters that break a URL or a connection string, so that every test shows that they do not.
PASSWORD = "p@ss; w}rd"


def find_programs():
    """The folder that holds initdb, or None. Debian keeps it off the PATH."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    found = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((each.parent for each in found), key=lambda p: float(p.parent.name), default=None)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class PostgresServer:
    def __init__(self, sign_in="md5", **settings):
        """`settings` go to postgresql.conf.

        dbt connects anew for each model, and SCRAM would take a tenth of the tests' time.
        """
        self.port = free_port()
        self._programs = find_programs()
        self._folder = Path(tempfile.mkdtemp(prefix="curator-postgres-"))
        self.log = self._folder / "server.log"
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        (self._folder / "password").write_text(PASSWORD)
        options = ["-U", USER, "-A", sign_in, "--pwfile=password", "-E", "UTF8"]
        self._run("initdb", *options, "--no-locale", "--no-sync")
        settings = {
            "port": self.port,
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "",
            "fsync": "off",
            # Far from UTC, so that a query that leans on the session's zone fails its test.
            "timezone": "Pacific/Kiritimati",
        } | settings
        with (self._folder / "data" / "postgresql.conf").open("a") as conf:
            conf.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop("immediate")
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.log)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    @contextmanager
    def stopped(self, mode="fast"):
        self.stop(mode)
        try:
            yield
        finally:
            self.start()

    def output(self, **changes):
        """A target for profiles.yml."""
        return {
            "type": "postgres",
            "host": "127.0.0.1",
            "port": self.port,
            "dbname": "postgres",
            "user": USER,
            "password": PASSWORD,
            "schema": "curated",
            "threads": 2,
        } | changes

    def _run(self, program, *arguments):
        subprocess.run(
            [self._programs / program, "-D", "data", *arguments],
            cwd=self._folder,
            user=self._user,
            stdout=subprocess.DEVNULL,
            check=True,
        )
