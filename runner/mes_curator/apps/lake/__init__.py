"""The lake's layout, which `curator publish` writes and `curator fleet` reads."""
