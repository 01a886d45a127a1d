"""Keeps a copy of the curated tables, their versions and the marts in a Delta lake."""
