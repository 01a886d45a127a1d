"""What the report, the board, a trace and head office share."""
