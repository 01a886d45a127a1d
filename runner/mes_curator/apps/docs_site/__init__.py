"""`curator docs`."""
