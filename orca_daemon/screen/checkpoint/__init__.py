"""The whole state of a screen as bytes, and back."""

from orca_daemon.screen.checkpoint.container import dump, load

__all__ = ["dump", "load"]
