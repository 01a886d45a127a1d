"""The checkout's dbt project, cut down to OEE by shift and what that is made from."""

import shutil

import yaml

from mes_curator.core.project.location import packaged_project
from support.true_plant import KEYS

TYPES = (*KEYS, "shift")
MARTS = ("dim_shift", "fct_job_run", "fct_production", "fct_utilization", "fct_oee_job")
MARTS += ("fct_oee_shift", "fct_oee_day", "fct_oee_restatement")


def write_project(folder, compared):
    """The types that are `compared` get delete_source: compare."""
    source = packaged_project()
    shutil.copytree(source / "macros", folder / "macros")
    shutil.copytree(source / "models", folder / "models")
    shutil.copy(source / "dbt_project.yml", folder)
    (folder / "models" / "exposures.yml").unlink()
    for group in ("reference", "events", "marts"):
        for path in (folder / "models" / group).iterdir():
            if path.stem not in (*TYPES, *MARTS):
                path.unlink()
    for name in compared:
        path = folder / "models" / "events" / f"{name}.yml"
        described = yaml.safe_load(path.read_text(encoding="utf-8"))
        described["models"][0]["config"]["meta"]["delete_source"] = "compare"
        path.write_text(yaml.safe_dump(described), encoding="utf-8")
    return folder
