"""What every part uses: errors, the log, tables of text, and the watchdog."""
