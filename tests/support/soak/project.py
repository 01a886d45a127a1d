"""The checkout's dbt project, cut down to OEE by shift and what that is made from."""

import shutil

from mes_curator.core.project.location import packaged_project
from support.true_plant import KEYS

TYPES = (*KEYS, "shift")
MARTS = ("dim_shift", "fct_job_run", "fct_production", "fct_utilization", "fct_oee_job")
MARTS += ("fct_oee_shift", "fct_oee_day", "fct_oee_restatement")


def write_project(folder):
    source = packaged_project()
    shutil.copytree(source / "macros", folder / "macros")
    shutil.copytree(source / "models", folder / "models")
    shutil.copy(source / "dbt_project.yml", folder)
    (folder / "models" / "exposures.yml").unlink()
    for group in ("reference", "events", "marts"):
        for path in (folder / "models" / group).iterdir():
            if path.stem not in (*TYPES, *MARTS):
                path.unlink()
    return folder
