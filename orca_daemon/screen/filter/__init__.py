"""The filter that takes queries out of a program's output, and finds prompt marks in it."""

from orca_daemon.screen.filter.output_filter import OutputFilter, Scanned
from orca_daemon.screen.filter.scan import Mark

__all__ = ["Mark", "OutputFilter", "Scanned"]
