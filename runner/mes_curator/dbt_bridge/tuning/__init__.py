"""Makes dbt's calls in this process quicker. No change here may alter what a call does."""

from functools import cache
from importlib import import_module

from mes_curator.dbt_bridge.imports import finish_imports

PARTS = ("events", "graph", "macros", "preparations", "sandbox", "schemas", "templates")


@cache
def tune_dbt() -> None:
    """This imports dbt-core, which importing this package does not."""
    for part in PARTS:
        import_module(f"{__name__}.{part}").tune()
    import_module("dbt.cli.main")
    finish_imports()
