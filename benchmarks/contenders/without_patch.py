"""mes_curator_run.py, without the patch to dbt that the first argument names."""

import runpy
import sys

from mes_curator.core.dbt import tuning

left_out = sys.argv.pop(1)
tuning.PARTS = tuple(part for part in tuning.PARTS if part != left_out)
runpy.run_module("mes_curator_run")
