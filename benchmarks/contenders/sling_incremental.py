"""Sling, incremental by primary key and update key. It has no service, so each cycle starts it.

The first load inserts directly, which spares it the temporary tables, and then gets its indexes.
"""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from sling_linux_amd64 import SLING_BIN
from worker import KEYS, OUTPUT, SCHEMA, connect, serve

# No setting stops Sling from looking for a newer release, so its proxy is a port that refuses.
closed_port = socket.socket()
closed_port.bind(("127.0.0.1", 0))
environment = {
    "PATH": os.environ["PATH"],
    "HOME": str(Path.cwd()),
    "HTTPS_PROXY": f"http://127.0.0.1:{closed_port.getsockname()[1]}",
    "SLING_DISABLE_TELEMETRY": "true",
    "MES": "postgresql://{user}@{host}:{port}/{dbname}?sslmode=disable".format_map(OUTPUT),
    "PGPASSWORD": OUTPUT["password"],
}


def replicate(mode: str, **variables: str) -> None:
    replication = {
        "source": "MES",
        "target": "MES",
        "defaults": {"mode": mode, "object": f"{SCHEMA}.{{stream_table}}"},
        "streams": {
            f"dbo.{name}": {"primary_key": key, "update_key": "last_edit_at"}
            for name, key in KEYS.items()
        },
    }
    Path("replication.json").write_text(json.dumps(replication), encoding="utf-8")
    subprocess.run(
        [SLING_BIN, "run", "--replication", "replication.json"],
        env=environment | variables,
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        check=True,
    )


def first_load() -> None:
    replicate("full-refresh", SLING_DIRECT_INSERT="true")
    cursor = connect()
    for name, key in KEYS.items():
        cursor.execute(f"create unique index on {SCHEMA}.{name} ({', '.join(key)})")
        # Each later run asks its copy for the newest one.
        cursor.execute(f"create index on {SCHEMA}.{name} (last_edit_at)")


serve(first_load, lambda: replicate("incremental"))
