"""dlt in one warm process: ConnectorX reads the curated tables, and deltalake appends them."""

import os
from pathlib import Path

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
os.environ["DLT_DATA_DIR"] = str(Path.cwd())

import dlt
import sqlalchemy as sa
from dlt.sources.sql_database import sql_database
from worker import KEYS, OUTPUT, SCHEMA, serve

url = sa.URL.create(
    "postgresql", *(OUTPUT[name] for name in ("user", "password", "host", "port", "dbname"))
)
source = sql_database(
    sa.create_engine(url.set(drivername="postgresql+psycopg2")),
    schema=SCHEMA,
    table_names=list(KEYS),
    backend="connectorx",
    backend_kwargs={"conn": url.render_as_string(hide_password=False).replace(" ", "%20")},
)
lake = dlt.destinations.filesystem(str(Path("lake").resolve()))
pipeline = dlt.pipeline("to_delta", destination=lake, dataset_name="bench")


def load() -> None:
    pipeline.run(source, write_disposition="append", table_format="delta")


serve(load, load)
