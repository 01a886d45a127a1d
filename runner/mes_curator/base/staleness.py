"""The age from which the board and a trace call the copy stale, unless told another."""

# Five cycles, and as long as a standby waits to take over.
STALE_AFTER_SECONDS = 300
