"""The `orca` command. Only the command line is public; programs use `orca_client`."""

from orca_cli.dispatch import main

__all__ = ["main"]
