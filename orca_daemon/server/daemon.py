"""Starting and stopping the daemon."""

import asyncio
import contextlib
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable, Coroutine
from typing import TypeVar

from aiohttp import web
from yarl import URL

from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.versions import VERSION
from orca_daemon.server import limits
from orca_daemon.server.app import make_app
from orca_daemon.server.callers import OWNER
from orca_daemon.server.home_files import HomeFiles
from orca_daemon.server.listeners import Listeners, bind_tcp
from orca_daemon.server.remote_access import RemoteAccess, Wanted
from orca_daemon.server.runtime import Runtime
from orca_daemon.state.config import read_settings
from orca_daemon.state.log import log_loop_error
from orca_daemon.state.settings import Limits, Settings, TerminalSettings
from orca_daemon.terminals.pool import Pool

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

# How long a thread that renders a snapshot may keep the event loop waiting, after each of its system calls.
_SWITCH_SECONDS = 0.0005

log = logging.getLogger(__name__)

T = TypeVar("T")
OnReady = Callable[[dict[str, object]], None]


def serve(*, port: int, listen: str | None, pairing_address: str | None, on_ready: OnReady) -> None:
    """Run until a signal or `daemon.stop`. Whatever can be refused is, before any terminal is touched."""
    home = Home()
    with contextlib.ExitStack() as cleanup:
        files = cleanup.enter_context(HomeFiles(home))
        settings = read_settings(home.config_file)
        warnings: list[str] = []

        loopback = cleanup.enter_context(bind_tcp("127.0.0.1", port, "--port"))
        local = URL.build(scheme="http", host="127.0.0.1", port=loopback.getsockname()[1])
        remote = RemoteAccess(home, local, Wanted(listen, pairing_address), warnings)
        cleanup.callback(remote.close)
        remote.open_at_start(settings.server)
        if unix := files.listen():
            cleanup.enter_context(unix)

        async def main() -> None:
            await _run(Runtime(home, settings, remote, warnings), files, loopback, unix, on_ready)

        gc.freeze()  # so that a full collection does not walk every imported module
        sys.setswitchinterval(_SWITCH_SECONDS)
        _run_loop(main())


def close_kept_terminals(home: Home) -> int:
    """End what the keeper holds while no daemon runs, and return how many were running.

    It reads no settings and opens no listener, so what keeps a daemon from starting is not in the way.
    """

    async def close() -> int:
        # Whatever the user has set: store no screen, and evict no terminal, which would spare its jobs.
        pool = Pool(home, Settings(TerminalSettings(store_contents=False), Limits(exited_terminals=2**53)))
        await pool.start()
        try:
            return await pool.close_all()
        finally:
            await pool.stop()

    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the caller may be in one of those terminals
    with HomeFiles(home):
        return _run_loop(close())


def _run_loop(main: Coroutine[None, None, T]) -> T:
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        runner.get_loop().set_exception_handler(log_loop_error)
        return runner.run(main)


def _stop_on_signals(stop: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    if sys.platform == "win32":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))
    else:
        numbers = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # nohup means carry on
            numbers.append(signal.SIGHUP)
        for number in numbers:
            loop.add_signal_handler(number, stop)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())  # whoever started us may have blocked some


async def _run(
    runtime: Runtime, files: HomeFiles, loopback: socket.socket, unix: socket.socket | None, on_ready: OnReady
) -> None:
    _stop_on_signals(runtime.stopping.set)
    local, remote = runtime.addresses.local, runtime.addresses.remote
    # Before the first call is accepted, and before a client that saw the socket comes for the token.
    files.announce(str(local), runtime.identity.token, runtime.warnings)
    async with contextlib.AsyncExitStack() as stack:
        await runtime.pool.start()
        stack.push_async_callback(runtime.pool.stop)
        for store in (runtime.devices, runtime.projects, runtime.settings):
            stack.push_async_callback(store.close)
        runtime.notifier.start({OWNER.id, *runtime.devices.names})
        stack.push_async_callback(runtime.notifier.stop)
        stack.push_async_callback(runtime.tasks.join)
        runner = web.AppRunner(
            make_app(runtime), handler_cancellation=True, shutdown_timeout=limits.CLOSE_SECONDS
        )
        await runner.setup()
        assert runner.server
        stack.push_async_callback(runner.cleanup)
        stack.push_async_callback(runtime.callers.stop)
        listeners = Listeners(runner.server)
        stack.push_async_callback(listeners.stop)
        listeners.add(loopback)
        await runtime.remote.serve(listeners)
        stack.push_async_callback(runtime.remote.stop)
        if sys.platform != "win32":
            from orca_daemon.server.home_guard import HomeGuard

            assert unix
            listeners.replace_unix(unix)
            guard = HomeGuard(files, listeners, runtime.pool.backend, runtime.warnings, runtime.stopping.set)
            guard.on_change = runtime.files_changed
            stack.push_async_callback(guard.stop)

        log.info("orca-daemon %s is serving %s as process %d", VERSION, local, os.getpid())
        for warning in runtime.warnings:
            log.warning("%s", warning)
        ready = {"type": "ready", "url": str(local), "pid": os.getpid()}
        on_ready(ready | {"remoteUrl": str(remote)} if remote else ready)
        await runtime.stopping.wait()
    log.info("Stopped")
