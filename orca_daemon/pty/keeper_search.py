"""Starting a home's keeper, or finding the one that runs, and connecting to it."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

from collections.abc import Callable

import psutil

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import check_version
from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.local.installation import check_installation
from orca_daemon.protocol.local.keepers import KEEPER_MODULE, find_keepers
from orca_daemon.protocol.local.lock import already_running
from orca_daemon.pty.keeper.wire import VERSION, Message
from orca_daemon.pty.keeper_connection import ANSWER_SECONDS, KeeperConnection
from orca_daemon.pty.process_tree import is_alive

_START_SECONDS = 15
_RETRY_SECONDS = 0.02

Greeted = tuple[KeeperConnection, list[Message]]  # with the facts of the terminals that it holds


class KeeperSearch:
    def __init__(self, home: Home, on_exit: Callable[[Message], None], on_lost: Callable[[], None]) -> None:
        self.stranded: list[psutil.Process] = []  # version 1 keepers that nothing can connect to
        self._home = home
        self._path = home.socket_path("keeper")
        self._on_exit = on_exit
        self._on_lost = on_lost

    async def find(self) -> Greeted | None:
        """Connect to the keeper that an earlier daemon left, even if its socket has been deleted."""
        try:
            return await self._connect() or await self._ask_for_socket()
        except TimeoutError:
            found = await asyncio.to_thread(find_keepers, self._path)
            pids = " ".join(str(keeper.process.pid) for keeper in found) or "PID"
            raise OrcaError(
                "runtime_unavailable",
                f"The keeper at {self._path} (process {pids}) has not answered for {ANSWER_SECONDS:g} "
                f"seconds. If it is stopped, `kill -CONT {pids}` resumes it. Killing it ends its terminals.",
            ) from None

    async def start(self) -> KeeperConnection:
        greeted = await self._connect()
        if not greeted:
            await asyncio.to_thread(self._launch)
            greeted = await self._connect()
        if not greeted:
            raise ConnectionError("the keeper left as soon as it had started")
        return greeted[0]

    async def _connect(self) -> Greeted | None:
        try:
            keeper = KeeperConnection(self._home.socket_path("keeper"), self._on_exit, self._on_lost)
        except (FileNotFoundError, ConnectionError):
            return None
        try:
            hello = await keeper.greet()
            check_version(f"The keeper at {self._path}", keeper.version, VERSION)
            if keeper.version >= 2:
                # The last guard against two readers of one PTY: the home's lock can be deleted with the home.
                claim, _ = await keeper.call({"type": "claim", "pid": os.getpid()})
                if "daemon" in claim:
                    raise already_running(self._home)
        except ConnectionError:
            return None  # it was just leaving
        except BaseException:
            keeper.close()
            raise
        return keeper, hello["terminals"]

    async def _ask_for_socket(self) -> Greeted | None:
        found = await asyncio.to_thread(find_keepers, self._path)
        self.stranded = [keeper.process for keeper in found if not keeper.restores_socket]
        able = [keeper.process for keeper in found if keeper.restores_socket]
        async with asyncio.timeout(ANSWER_SECONDS):
            while able := list(filter(is_alive, able)):
                with contextlib.suppress(psutil.Error):
                    able[0].send_signal(signal.SIGCHLD)
                await asyncio.sleep(_RETRY_SECONDS)
                if greeted := await self._connect():
                    return greeted
        return None

    def _launch(self) -> None:
        """Blocks until the keeper listens."""
        check_installation()
        # A keeper that carried a terminal's handle would be ended along with that terminal.
        env = {name: text for name, text in os.environ.items() if name not in ("ORCA_TERMINAL", "ORCA_TOKEN")}
        try:
            started = subprocess.run(
                [sys.executable, "-P", "-X", "utf8", "-m", KEEPER_MODULE, self._path, self._home.folder],
                env=env,
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
                timeout=_START_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise OrcaError(
                "spawn_failed", f"The keeper did not start in {_START_SECONDS} seconds."
            ) from None
        if started.returncode:
            cause = started.stderr.strip().rpartition("\n")[2]
            raise OrcaError("spawn_failed", f"The keeper could not start. {cause}")
