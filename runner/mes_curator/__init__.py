"""Keeps an analytics copy of an AVEVA MES database current."""
