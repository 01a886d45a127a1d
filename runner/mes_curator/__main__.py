"""`python -m mes_curator`, for a scheduler that has no `curator` on its PATH."""

from mes_curator.cli import main

main(prog_name="curator")
