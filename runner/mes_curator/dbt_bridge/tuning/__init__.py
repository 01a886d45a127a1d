"""Makes dbt's calls in this process quicker. No change here may alter what a call does."""

from functools import cache

from mes_curator.dbt_bridge.tuning import events, graph, macros, preparations, sandbox, schemas, templates


@cache
def tune_dbt() -> None:
    for module in (events, graph, macros, preparations, sandbox, schemas, templates):
        module.tune()
