"""The dbt project on disk: where it is, and which release its files are from."""
