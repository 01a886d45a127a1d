"""dlt in one warm process: ConnectorX reads, COPY writes, and later loads merge on the key.

The first load appends, which spares it the staging tables, and then gets its key indexes.
"""

import os
from pathlib import Path

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
os.environ["DLT_DATA_DIR"] = str(Path.cwd())
os.environ["DATA_WRITER__DISABLE_COMPRESSION"] = "true"

import dlt
import sqlalchemy as sa
from dlt.sources.sql_database import sql_database
from worker import KEYS, OUTPUT, SCHEMA, connect, serve

url = sa.URL.create(
    "postgresql", *(OUTPUT[name] for name in ("user", "password", "host", "port", "dbname"))
)
address = url.render_as_string(hide_password=False).replace(" ", "%20")
source = sql_database(
    sa.create_engine(url.set(drivername="postgresql+psycopg2")),
    schema="dbo",
    table_names=list(KEYS),
    backend="connectorx",
    backend_kwargs={"conn": address},
)
for name, key in KEYS.items():
    source.resources[name].apply_hints(
        primary_key=key, incremental=dlt.sources.incremental("last_edit_at")
    )
pipeline = dlt.pipeline(SCHEMA, destination=dlt.destinations.postgres(address), dataset_name=SCHEMA)
# One process owns the pipeline, so its state need not be fetched again for each run.
pipeline.config.restore_from_destination = False


def first_load() -> None:
    pipeline.run(source, write_disposition="append", loader_file_format="csv")
    cursor = connect()
    for name, key in KEYS.items():
        cursor.execute(f"create unique index on {SCHEMA}.{name} ({', '.join(key)})")


serve(first_load, lambda: pipeline.run(source, write_disposition="merge", loader_file_format="csv"))
