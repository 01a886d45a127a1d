"""The only package that imports dbt. tests/unit/test_dbt_internals.py lists what it relies on."""
