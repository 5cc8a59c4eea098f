"""The daemon's own log: rotated, private, and free of what callers and programs sent."""

import asyncio
import io
import logging
import os
import traceback
from logging.handlers import RotatingFileHandler
from typing import Any

from orca_daemon.protocol.local.files import FOLDER_MODE

LOG_BYTES = 1024 * 1024
OLD_LOGS = 3


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """Give where it was raised and its type. Its text may quote a token or a terminal's contents."""
        _, error, trace = ei
        cause = f": {os.strerror(error.errno)}" if isinstance(error, OSError) and error.errno else ""
        frames = "".join(traceback.format_tb(trace))
        return f"Traceback (most recent call last):\n{frames}{type(error).__name__}{cause}"


class _Handler(RotatingFileHandler):
    def _open(self) -> io.TextIOWrapper:
        os.makedirs(os.path.dirname(self.baseFilename), FOLDER_MODE, exist_ok=True)
        descriptor = os.open(self.baseFilename, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        return open(descriptor, "a", encoding="utf-8", errors="backslashreplace")

    def handleError(self, record: logging.LogRecord) -> None:
        """On a full disk the line is dropped: standard error may be a pipe that nobody reads."""


def start_log(path: str) -> None:
    handler = _Handler(path, maxBytes=LOG_BYTES, backupCount=OLD_LOGS, delay=True)
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("orca_daemon").setLevel(logging.INFO)
    # aiohttp reports what strangers get wrong, and quotes them, token subprotocols included.
    # This turns its access log off too.
    logging.getLogger("aiohttp").setLevel(logging.CRITICAL)


def log_loop_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Stand in for asyncio's handler, which prints the arguments and results of callbacks and tasks."""
    if isinstance(context.get("exception"), ConnectionError):
        return  # Windows' loop reports every peer that resets
    message = context["message"].partition("(")[0]
    logging.getLogger(__name__).error("%s", message, exc_info=context.get("exception"))
