"""`curator report` and `curator docs`: the pages that people read."""
