"""A headless terminal screen, and the filter in front of it. No I/O and no event loop."""

from orca_daemon.screen.filter import Mark, OutputFilter, Scanned
from orca_daemon.screen.screen import DEFAULT_ENGINE, Engine, Screen
from orca_daemon.screen.transcript import Lines

__all__ = ["DEFAULT_ENGINE", "Engine", "Lines", "Mark", "OutputFilter", "Scanned", "Screen"]
