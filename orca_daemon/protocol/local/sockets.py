"""Listening on a Unix socket that only this user can reach."""

import contextlib
import os
import socket
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

_BACKLOG = 1024


def listen_unix(path: str) -> socket.socket:
    """Replace whatever is at `path`, making its folder if need be."""
    listener = socket.socket(socket.AF_UNIX)
    try:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        listener.bind(path)
        os.chmod(path, 0o600)
        listener.listen(_BACKLOG)
        listener.setblocking(False)
    except OSError:
        listener.close()
        raise
    return listener
