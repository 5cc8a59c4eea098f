"""What the terminal pool needs from a platform. No method here blocks the event loop."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

MAX_READ = 64 * 1024


@dataclass(frozen=True, slots=True)
class Spawn:
    handle: str
    argv: Sequence[str]  # argv[0] is an absolute path
    command_line: str | None  # Windows: the raw text after the program, in place of argv[1:]
    cwd: str
    env: Mapping[str, str]
    cols: int
    rows: int
    # A descriptor for the back end to keep alive, if `Backend.survives`. The caller owns it, and leaves it
    # open until after `Pty.release`.
    memory: int | None
    umask: int | None = None  # POSIX; None is the back end's own
    is_restart: bool = False


class Exit(NamedTuple):
    """How a program ended. Both are None when that is not known."""

    code: int | None
    signal: str | None
    lost: bool = False


class LineDiscipline(NamedTuple):
    canonical: bool
    echo: bool


class Listener(Protocol):
    """Called on the event loop."""

    def on_output(self, data: bytes) -> None:
        """Take one read of at most `MAX_READ` bytes."""

    def on_batch_end(self) -> None:
        """No more output follows in this turn of the loop."""

    def on_exit(self, status: Exit) -> None:
        """Called once, after the last output. That last output (under 256 KiB) ignores a pause."""


class Pty(Protocol):
    pid: int

    def start(self, listener: Listener) -> None: ...

    def set_paused(self, paused: bool) -> None:
        """Stop or resume reading, so that the program blocks once the PTY is full."""

    def write(self, data: bytes | memoryview) -> int:
        """Take as much as fits now, and return how much that was."""

    def when_writable(self, callback: Callable[[], None]) -> None:
        """Call back once, when `write` may take more. A later request replaces an earlier one."""

    def interrupt(self, key: bytes = b"\x03") -> bool:
        """Press Ctrl-C ahead of input that the program has not read. False if it does not fit now.

        `key` is what a program gets that has turned the signal off, and reads Ctrl-C as a key.
        """

    def resize(self, cols: int, rows: int) -> None: ...

    def send_signal(self, name: str | int) -> None:
        """Signal the foreground job. Raises `invalid_argument` or `unsupported`."""

    def note_prompt(self) -> None:
        """The shell shows its prompt. That helps a platform which has to infer the foreground job."""

    def foreground_pid(self) -> int | None: ...

    def in_foreground(self, pid: int) -> bool:
        """Whether `pid` is alive and part of the foreground job."""

    def line_discipline(self) -> LineDiscipline | None:
        """None where the platform does not tell."""

    def awaits_line(self) -> bool:
        """Whether a process is known to be blocked in a read of the terminal."""

    def unread_input(self) -> int:
        """Bytes written that the program could read and has not; 0 where the platform does not tell."""

    def has_unread_output(self) -> bool:
        """False where the platform does not tell."""

    async def end(self) -> None:
        """End the whole process tree, politely and then by force. It also works after `on_exit`.

        Raises `OrcaError` if the processes could not be ended.
        """

    def release(self) -> None:
        """Free the PTY for good. The listener hears nothing more."""


class Survivor(NamedTuple):
    handle: str
    pty: Pty
    memory: int  # the caller's from now on, under the same rule as `Spawn.memory`


class Backend(Protocol):
    survives: bool  # whether programs outlive the daemon

    @property
    def warnings(self) -> list[str]:
        """What is wrong with the back end now, for `status.get`."""

    def at_risk(self) -> list[str]:
        """The handles of the running terminals that would end if the daemon stopped now."""

    async def start(self) -> list[Survivor]:
        """Take back the terminals that an earlier daemon left."""

    async def repair(self) -> None:
        """Do now whatever would shorten `at_risk`. What cannot be done shows in `warnings`."""

    async def spawn(self, spawn: Spawn) -> Pty:
        """Raises `spawn_failed`. The handle may be that of a PTY that has ended, and is not yet released."""

    async def end_leftovers(self, handle: str) -> None:
        """End what a terminal left under an earlier daemon, or before a restart. Raises as `Pty.end`."""

    async def stop(self) -> None:
        """Let go of every PTY: leave the programs running if they can survive, else end them."""
