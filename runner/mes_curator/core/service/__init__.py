"""The loop, a cycle, and its steps."""
