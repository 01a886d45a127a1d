"""The only package that imports dbt. internals.py lists all of dbt that it relies on."""

from mes_curator.dbt_bridge.imports import speed_up_imports

# Here, since it has to come before the first import of dbt.
speed_up_imports()
