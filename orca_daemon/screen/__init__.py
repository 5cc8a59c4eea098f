"""A headless terminal screen, and the filter in front of it. No I/O and no event loop."""

from orca_daemon.screen.engine.notices import Notice
from orca_daemon.screen.engine.stretches import Stretch
from orca_daemon.screen.engine.transcript import Lines
from orca_daemon.screen.engine.widths import cells_before
from orca_daemon.screen.engines import DEFAULT_ENGINE, Engine
from orca_daemon.screen.filter import Mark, OutputFilter, Scanned
from orca_daemon.screen.render.shown import Place, Shown
from orca_daemon.screen.screen import Screen

__all__ = [
    "DEFAULT_ENGINE",
    "Engine",
    "Lines",
    "Mark",
    "Notice",
    "OutputFilter",
    "Place",
    "Scanned",
    "Screen",
    "Shown",
    "Stretch",
    "cells_before",
]
