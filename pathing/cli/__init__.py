"""The `unwalk` command: parsing and printing, a file for each command. `app` joins them."""

from pathing.cli.app import main

__all__ = ["main"]
