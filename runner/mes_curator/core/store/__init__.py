"""The curated database: the connection, the state tables, and a command's session."""
