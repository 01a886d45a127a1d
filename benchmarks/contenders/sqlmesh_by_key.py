"""SQLMesh in one warm process, with models that are incremental by unique key.

Five minutes is its shortest interval, so a cycle a minute takes allow_partials and ignore_cron.
The first interval is open towards the past, which saves it a year of five-minute intervals.
"""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

os.environ["SQLMESH__DISABLE_ANONYMIZED_ANALYTICS"] = "true"
os.environ["SQLMESH_HOME"] = str(Path.cwd())

from sqlmesh import Context
from sqlmesh.core.config import Config, GatewayConfig, ModelDefaultsConfig
from sqlmesh.core.config.connection import PostgresConnectionConfig
from worker import JOB, KEYS, LOGIN, OUTPUT, SCHEMA, serve

MODEL = """
MODEL (
    name {schema}.{name},
    kind INCREMENTAL_BY_UNIQUE_KEY (unique_key ({key})),
    cron '*/5 * * * *',
    start '{start}',
    allow_partials true
);

SELECT {columns} FROM dbo.{name}
WHERE last_edit_at BETWEEN @IF(@start_ts = '{start}', '1900-01-01', @start_ts) AND @end_ts;

@IF(@runtime_stage = 'creating', CREATE UNIQUE INDEX {name}_key ON {schema}.{name} ({key}));
"""

now = datetime.now(UTC)
start = f"{now.replace(minute=now.minute // 5 * 5) - timedelta(minutes=5):%Y-%m-%d %H:%M}:00"
Path("models").mkdir()
for name, key in KEYS.items():
    columns = ", ".join(JOB["columns"][name])
    model = MODEL.format(schema=SCHEMA, name=name, key=", ".join(key), start=start, columns=columns)
    Path("models", f"{name}.sql").write_text(model, encoding="utf-8")

gateway = GatewayConfig(
    connection=PostgresConnectionConfig(database=OUTPUT["dbname"], **LOGIN),
    state_schema=f"{SCHEMA}_state",
)
context = Context(
    paths=".",
    config=Config(
        gateways={"bench": gateway}, model_defaults=ModelDefaultsConfig(dialect="postgres")
    ),
)


def cycle() -> None:
    if context.run(ignore_cron=True, skip_janitor=True).is_failure:
        raise RuntimeError("SQLMesh's run failed.")


serve(lambda: context.plan(auto_apply=True, no_prompts=True, skip_tests=True), cycle)
