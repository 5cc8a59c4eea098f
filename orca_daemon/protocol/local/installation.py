"""Noticing that the files which this process runs from have gone, as when a virtual environment is moved."""

import os
import sys

from orca_daemon.protocol.errors import OrcaError


def check_installation() -> None:
    for path in (sys.executable, __file__):
        if not os.path.exists(path):
            raise OrcaError(
                "incompatible_runtime",
                f"The daemon's installation has been moved or removed: {path} is gone. Put it back, or "
                "install orca-daemon again and run `orca stop`; the next command starts a new daemon.",
                reason="installation_missing",
            )
