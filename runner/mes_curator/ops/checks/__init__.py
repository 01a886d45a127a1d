"""`curator status`, `verify` and `doctor`."""
