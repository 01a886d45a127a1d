"""`curator report`."""
