"""What is stored of a terminal. docs/operations.md describes the formats."""

from datetime import datetime

import msgspec

from orca_daemon.protocol.local.files import check_version
from orca_daemon.screen import Screen
from orca_daemon.terminals.output.ring import Cursor

VERSION = 1


class _Stored(msgspec.Struct, rename="camel"):
    version: int


class Mutation(msgspec.Struct, frozen=True):
    """The `clientMutationId` of a call."""

    credential: str
    id: str
    digest: str  # of the parameters


class PendingLaunch(msgspec.Struct):
    """What is still to be typed into a new shell. It holds a user's text, so it never goes to disk."""

    text: str | None
    arguments: list[str]  # the shell's own, which tell whether it has been replaced by another program
    program: list[str] = []  # the argv that it starts, if one was given
    # With these the text can be worded again, for another shell.
    hooked: list[str] = []  # that argv with an agent's hooks, if any were added
    command: str | None = None
    then_exit: bool = False
    path: str = ""  # the PATH that the caller gave

    @property
    def wanted(self) -> bool:
        """Whether there is a program to start. Over SSH it travels with the connection, and has no text."""
        return bool(self.text or self.program or self.command)


class Record(_Stored, kw_only=True):
    handle: str
    epoch: int
    title: str | None
    project: str | None
    shell: str
    dialect: str
    local: bool
    prompt_marks: bool
    command_marks: bool
    cwd: str
    cols: int  # of the last create or resize
    rows: int
    created_at: datetime
    mutation: Mutation | None
    launch: PendingLaunch | None
    pid: int = 0
    attention: bool = False
    failed: bool = False  # and nobody has seen that yet
    status: str = "running"
    exit_code: int | None = None
    signal: str | None = None
    exited_at: datetime | None = None
    final_offset: int = 0
    last_output: float | None = None  # Unix time
    hooks: bool = False  # its agent was launched with hooks, which report each answer
    after_turn: list[str] = []  # the argv that fetches an answer, for an agent that cannot report it
    restarted_at: datetime | None = None
    log: bool = False  # its text is kept on disk past its scrollback
    greets: bool = False  # its shell has today's hook, and not that of an earlier release
    cwd_host: str | None = None  # the machine that `cwd` is on, if a shell on another one reported it
    start_offset: int = 0  # where the output of the latest restart begins
    restarts: list[Mutation] = []  # the latest that had a `clientMutationId`

    @property
    def started_at(self) -> datetime:
        return self.restarted_at or self.created_at

    unhooked: str | None = None  # why the shell behind ssh or wsl.exe has no hook
    unlaunched: str | None = None  # why its launch was never typed, until another command begins

    def for_disk(self) -> bytes:
        """The time of the last output goes with the screen instead, so output rewrites no record."""
        return msgspec.json.encode(msgspec.structs.replace(self, launch=None, last_output=None))


class Heard(_Stored):
    """The head of the program's stored state. The notices in later output have not been acted on."""

    offset: int

    @staticmethod
    def read(data: bytes) -> "Heard":
        return msgspec.json.decode(data, type=Heard) if data else Heard(0, 0)


class Checkpoint(_Stored):
    """The screen at a place in the stream."""

    offset: int
    resize: int
    last_output: float | None
    screen: bytes


def encode_checkpoint(screen: Screen, at: Cursor, last_output: float | None) -> bytes:
    return msgspec.msgpack.encode(Checkpoint(VERSION, at.offset, at.resize, last_output, screen.checkpoint()))


def decode_checkpoint(data: bytes, where: str) -> Checkpoint:
    check_version(where, msgspec.msgpack.decode(data, type=_Stored).version, VERSION)
    return msgspec.msgpack.decode(data, type=Checkpoint)


def decode_record(data: bytes, where: str) -> Record:
    check_version(where, msgspec.json.decode(data, type=_Stored).version, VERSION)
    return msgspec.json.decode(data, type=Record)
