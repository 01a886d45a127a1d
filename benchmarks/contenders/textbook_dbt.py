"""Incremental models as dbt's guide writes them, and a `dbt build` process for each cycle."""

import json
import subprocess
import sys
from pathlib import Path

from worker import KEYS, OUTPUT, serve

MODEL = """
{{ config(
    materialized='incremental', unique_key=KEY,
    indexes=[{'columns': KEY, 'unique': true}, {'columns': ['last_edit_at']}],
) }}
select * from {{ source('mes', this.name) }}
{% if is_incremental() %}
where last_edit_at >= (select max(last_edit_at) from {{ this }})
{% endif %}
"""


def dbt(command: str) -> None:
    program = Path(sys.executable).with_name("dbt")
    subprocess.run([program, command, "--quiet"], stdout=sys.stderr, check=True)


Path("models").mkdir()
for name, key in KEYS.items():
    Path("models", f"{name}.sql").write_text(MODEL.replace("KEY", repr(key)), encoding="utf-8")
for path, content in {
    "dbt_project.yml": {
        "name": "textbook",
        "profile": "textbook",
        "flags": {"send_anonymous_usage_stats": False},
    },
    "profiles.yml": {"textbook": {"target": "bench", "outputs": {"bench": OUTPUT}}},
    "models/sources.yml": {
        "sources": [{"name": "mes", "schema": "dbo", "tables": [{"name": name} for name in KEYS]}]
    },
}.items():
    Path(path).write_text(json.dumps(content), encoding="utf-8")

# Every build then finds a saved parse.
dbt("parse")
serve(lambda: dbt("build"), lambda: dbt("build"))
