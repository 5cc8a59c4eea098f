"""The Windows back end: a ConPTY from pywinpty, and a Job Object that holds each terminal's processes."""

import sys

if sys.platform == "win32":
    from orca_daemon.pty.windows.backend import WindowsBackend

    __all__ = ["WindowsBackend"]
