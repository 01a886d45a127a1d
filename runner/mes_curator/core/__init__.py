"""The runner. It holds the lease, decides what is due, and calls dbt."""
