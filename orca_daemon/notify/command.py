"""Running `notify.command`. It may hold a secret, so neither it nor its output is ever quoted."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence

import msgspec

from orca_daemon.notify.news import News
from orca_daemon.notify.outbox import DeliveryError


async def run_command(argv: Sequence[str], news: News) -> None:
    try:
        process = await asyncio.create_subprocess_exec(
            *argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise DeliveryError(f"it could not be started ({os.strerror(error.errno or 0)})") from None
    assert process.stdin
    try:
        with contextlib.suppress(RuntimeError):  # uvloop's, if the command has ended without reading
            process.stdin.write(msgspec.json.encode(news) + b"\n")
        process.stdin.close()
        status = await process.wait()
    except asyncio.CancelledError:
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
        raise
    if status:
        raise DeliveryError(f"it ended with status {status}")
