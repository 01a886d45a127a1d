"""A throwaway Trino on loopback, with a Delta Lake catalog whose metastore is a folder."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from trino.dbapi import connect

from support.postgres import free_port

CATALOG = "lake"


def find_trino():
    """On the PATH, or where `make test-trino` puts it. None if it is in neither."""
    return shutil.which("trino-server") or shutil.which(
        "trino-server", path=Path(__file__).parents[2] / ".tools" / "trino" / "bin"
    )


class TrinoServer:
    def __init__(self, folder, s3=None):
        """`s3` is an S3Server that it is to read too."""
        self._folder, self._s3, self.port = folder, s3, free_port()
        self.warehouse = folder / "metastore"

    def __enter__(self):
        self._configure()
        program = Path(find_trino()).resolve()
        # The launcher is a Python script, and conda-forge puts Java beside it.
        path = [str(program.parent), str(Path(sys.executable).parent), os.environ["PATH"]]
        environment = {"PATH": os.pathsep.join(path), "AWS_EC2_METADATA_DISABLED": "true"}
        with (self._folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                ["sh", program, "run", "--etc-dir", self._folder / "etc"],
                env=os.environ | environment,
                stdout=log,
                stderr=log,
            )
        try:
            self._wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def output(self, schema):
        """A target for a dbt profile."""
        address = {"host": "127.0.0.1", "port": self.port, "user": "test"}
        return {"type": "trino", **address, "database": CATALOG, "schema": schema, "threads": 2}

    def sql(self, statement, schema=None):
        with closing(connect("127.0.0.1", self.port, "test", catalog=CATALOG, schema=schema)) as db:
            cursor = db.cursor()
            rows = cursor.execute(statement).fetchall()
            return [
                dict(zip((c.name for c in cursor.description), row, strict=True)) for row in rows
            ]

    def _configure(self):
        catalog = {
            "connector.name": "delta_lake",
            "hive.metastore": "file",
            "hive.metastore.catalog.dir": self.warehouse.as_uri(),
            "delta.register-table-procedure.enabled": "true",
        }
        if self._s3:
            keys = self._s3.environment
            catalog |= {
                "hive.s3.endpoint": self._s3.endpoint,
                "hive.s3.aws-access-key": keys["AWS_ACCESS_KEY_ID"],
                "hive.s3.aws-secret-key": keys["AWS_SECRET_ACCESS_KEY"],
                "hive.s3.path-style-access": "true",
            }
        files = {
            "node.properties": {
                "node.environment": "test",
                "node.data-dir": self._folder / "data",
                "node.bind-ip": "127.0.0.1",
                "node.internal-address": "127.0.0.1",
            },
            "config.properties": {
                "coordinator": "true",
                "http-server.http.port": self.port,
                "discovery.uri": f"http://127.0.0.1:{self.port}",
                "plugin.dir": self._only_plugin("delta-lake"),
            },
            f"catalog/{CATALOG}.properties": catalog,
        }
        (self._folder / "etc" / "catalog").mkdir(parents=True)
        for name, settings in files.items():
            lines = (f"{key}={value}\n" for key, value in settings.items())
            (self._folder / "etc" / name).write_text("".join(lines))
        # No option for the optimizing compiler, which costs a short run more than it gives.
        options = ("-Xmx3G", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true")
        (self._folder / "etc" / "jvm.config").write_text("\n".join(options))

    def _only_plugin(self, name):
        """Loading the forty others is most of a start."""
        plugins = Path(find_trino()).resolve().parents[1] / "opt" / "trino-server" / "plugin"
        (self._folder / "plugin").mkdir()
        (self._folder / "plugin" / name).symlink_to(plugins / name)
        return self._folder / "plugin"

    def _wait_until_ready(self):
        deadline, opener = time.monotonic() + 240, build_opener(ProxyHandler({}))
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                with opener.open(f"http://127.0.0.1:{self.port}/v1/info", timeout=5) as answer:
                    if not json.load(answer)["starting"]:
                        return
            except OSError:
                pass
            time.sleep(0.5)
        raise RuntimeError(f"Trino did not start:\n{(self._folder / 'log').read_text()[-4000:]}")
