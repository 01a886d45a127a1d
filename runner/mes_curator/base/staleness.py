"""The ages from which a runner and its copy count as stale, unless a command is told another."""

# Five cycles. A standby then takes over.
LEASE_TIMEOUT_SECONDS = 300
# For the board and a trace.
STALE_AFTER_SECONDS = LEASE_TIMEOUT_SECONDS
