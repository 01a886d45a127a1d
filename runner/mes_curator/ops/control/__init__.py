"""The commands by which an operator steers a running service."""
