"""A site's copy of the dbt project: `curator init` and `curator upgrade`."""
