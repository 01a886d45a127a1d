"""`curator serve`: the board, the health check and the metrics. It only reads."""
