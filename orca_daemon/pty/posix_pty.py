"""One POSIX terminal, through the master descriptor that the keeper handed over."""

import asyncio
import contextlib
import fcntl
import os
import signal
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

import termios
import time
from collections.abc import Callable, Iterator

import psutil

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.pty.custody import Custody, Held
from orca_daemon.pty.interface import Exit, LineDiscipline, Listener
from orca_daemon.pty.keeper.window import packed_size
from orca_daemon.pty.process_tree import Lineage

# A daemon that is killed loses the read in flight. Linux seldom gives more than this at once anyway.
_READ_BYTES = 4096
# After this much of one terminal, others get their turn.
_BATCH_BYTES = 128 * 1024
_BATCH_SECONDS = 0.001
_LONE_READ_BYTES = 512  # a shorter first read is an echo or a prompt, and is passed on at once
_LOCAL_FLAGS, _CONTROL_CHARACTERS = 3, 6  # in `tcgetattr`'s list
_UNDEFINED = b"\0" if sys.platform == "linux" else b"\xff"  # a control character after `stty intr undef`


def _signal_number(name: str | int) -> int:
    text = str(name).upper()
    with contextlib.suppress(KeyError, ValueError):
        return (
            signal.Signals(int(text)) if text.isdigit() else signal.Signals["SIG" + text.removeprefix("SIG")]
        )
    raise OrcaError("invalid_argument", f"{text[:40]!r} is not a signal. Use a name such as SIGINT.")


def _exit_of(status: int | None) -> Exit:
    if status is None:
        return Exit(None, None, lost=True)
    if status >= 0:
        return Exit(status, None)
    try:
        return Exit(None, signal.Signals(-status).name)
    except ValueError:
        return Exit(None, f"SIG{-status}")


class PosixPty:
    def __init__(self, held: Held, custody: Custody) -> None:
        self._held = held
        self._custody = custody
        self._facts = held.facts
        self.pid: int = self._facts["pid"]
        self._master = held.master
        self._loop = asyncio.get_running_loop()
        self._listener: Listener | None = None
        self._hung_up = False  # nobody has the slave open, so reading gives only errors
        self._paused_since_hang_up = False
        os.set_blocking(self._master, False)

    def start(self, listener: Listener) -> None:
        self._listener = listener
        self._held.on_change = self._keeper_changed
        self.set_paused(False)
        self.check_exit()

    def set_paused(self, paused: bool) -> None:
        if self._hung_up:
            self._paused_since_hang_up = paused
        elif self._listener and paused:
            self._loop.remove_reader(self._master)
        elif self._listener:
            self._loop.add_reader(self._master, self._read)

    def _keeper_changed(self) -> None:
        if self._hung_up and self._held.kept:  # a new keeper has opened the slave again
            self._hung_up = False
            self.set_paused(self._paused_since_hang_up)
            self._paused_since_hang_up = False
        self.check_exit()

    def _read(self, *, to_the_end: bool = False) -> None:
        listener, total, deadline = self._listener, 0, time.perf_counter() + _BATCH_SECONDS
        assert listener
        while total < _BATCH_BYTES:
            try:
                data = os.read(self._master, _READ_BYTES)
            except BlockingIOError:
                break
            except OSError:
                data = b""  # Linux says EIO where others say end of file
            if not data:
                self.set_paused(True)
                self._hung_up = True
                self._loop.call_soon(self.check_exit)
                break
            listener.on_output(data)
            total += len(data)
            if not to_the_end and (total < _LONE_READ_BYTES or time.perf_counter() > deadline):
                break
        listener.on_batch_end()

    def check_exit(self) -> None:
        """Report the exit, if the keeper has seen one or, with no keeper to see it, the PTY has closed."""
        if not self._listener:
            return
        if self._held.running and self._hung_up and self._custody.cannot_watch(self._held):
            self._facts.update(status=None, ended=time.time())
        if self._held.running:
            return
        # One batch is more than a PTY holds, and a background job must not keep us reading for ever.
        self._read(to_the_end=True)
        self.set_paused(True)
        listener, self._listener = self._listener, None
        listener.on_exit(_exit_of(self._facts["status"]))

    def write(self, data: bytes | memoryview) -> int:
        try:
            return os.write(self._master, data)
        except BlockingIOError:
            return 0
        except OSError:
            return len(data)  # nobody is left to read it, and the exit is on its way

    def when_writable(self, callback: Callable[[], None]) -> None:
        def fire() -> None:
            self._loop.remove_writer(self._master)
            callback()

        self._loop.add_writer(self._master, fire)

    @contextlib.contextmanager
    def _slave(self) -> Iterator[int]:
        slave = os.open(self._facts["tty"], os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            yield slave
        finally:
            os.close(slave)

    def interrupt(self, key: bytes = b"\x03") -> bool:
        with contextlib.suppress(OSError, termios.error):
            attributes = termios.tcgetattr(self._master)
            if attributes[_LOCAL_FLAGS] & termios.ISIG:
                chosen = attributes[_CONTROL_CHARACTERS][termios.VINTR]
                key = key if chosen == _UNDEFINED else chosen
            elif self.write(key) == len(key):
                return True
            # The kernel would drop unread input on seeing the key, but behind a full buffer it never sees it.
            if sys.platform == "linux":
                termios.tcflush(self._master, termios.TCOFLUSH)
            with self._slave() as slave:
                termios.tcflush(slave, termios.TCIFLUSH)
        return bool(self.write(key))

    def resize(self, cols: int, rows: int) -> None:
        with contextlib.suppress(OSError):  # the program has just gone
            fcntl.ioctl(self._master, termios.TIOCSWINSZ, packed_size(cols, rows))

    def send_signal(self, name: str | int) -> None:
        number = _signal_number(name)
        try:
            if group := self.foreground_pid():
                os.killpg(group, number)
            else:
                os.kill(self.pid, number)
        except ProcessLookupError:
            pass  # it ended by itself a moment ago
        except PermissionError:
            raise OrcaError(
                "unsupported", "The foreground job belongs to another user. Send an interrupt instead."
            ) from None

    def note_prompt(self) -> None:
        pass

    def foreground_pid(self) -> int | None:
        try:
            return os.tcgetpgrp(self._master) or None
        except OSError:
            return None

    def in_foreground(self, pid: int) -> bool:
        job = self.foreground_pid()
        try:
            if pid == job and not psutil.pid_exists(pid):  # a pipeline goes on under its first process's id
                os.killpg(pid, 0)
                return True
            in_job = pid > 0 and os.getpgid(pid) == job
            return in_job and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except (OSError, OverflowError, psutil.Error):
            return False

    def line_discipline(self) -> LineDiscipline | None:
        try:
            flags = termios.tcgetattr(self._master)[_LOCAL_FLAGS]
        except termios.error:
            return None
        return LineDiscipline(bool(flags & termios.ICANON), bool(flags & termios.ECHO))

    def awaits_line(self) -> bool:
        """On Linux a waiting reader holds the tty's lock for reading, so a read of no bytes would block."""
        try:
            with self._slave() as slave:
                os.read(slave, 0)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def unread_input(self) -> int:
        try:
            with self._slave() as slave:
                return int.from_bytes(fcntl.ioctl(slave, termios.FIONREAD, bytes(4)), sys.byteorder)
        except OSError:
            return 0

    def has_unread_output(self) -> bool:
        try:
            return any(fcntl.ioctl(self._master, termios.FIONREAD, bytes(4)))
        except (OSError, ValueError):
            return False

    def _lineage(self) -> Lineage:
        return Lineage(
            self._held.handle,
            session=self.pid,
            session_until=self._facts.get("ended", float("inf")),
            tty=self._facts["tty"] if self._master >= 0 else None,
            parent=self._facts["parent"],
        )

    async def end(self) -> None:
        await self._custody.reaper.end(self._lineage)

    def mute(self) -> None:
        """Stop reading and writing for good."""
        if self._master >= 0:
            self._listener = self._held.on_change = None
            self._loop.remove_reader(self._master)
            self._loop.remove_writer(self._master)

    def detach(self) -> None:
        """Close our descriptor, leaving the keeper's."""
        if self._master >= 0:
            self.mute()
            os.close(self._master)
            self._master = -1

    def release(self) -> None:
        if self._master >= 0:
            self.detach()
            self._custody.release(self._held)
