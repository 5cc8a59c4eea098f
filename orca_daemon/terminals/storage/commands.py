"""A terminal's commands as they are kept: in its shared memory, and in a file beside its screen."""

import time
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import msgspec

from orca_daemon.protocol import commands as wire
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import check_version

VERSION = 1
MAX_COMMANDS = 1000
MAX_CHARACTERS = 256 * 1024  # of all their texts and folders together
MAX_TEXT = 8192

Source = Literal["typed", "launch", "run"]


class Ending(NamedTuple):
    """Where a command's output stops, and how the command ended."""

    offset: int
    line: int
    # Its last lines, if no line feed ended them. The next prompt continues such a line, so it is noted here.
    unfinished: list[str]
    status: int | None
    time: float | None  # None if no daemon saw it happen


class Entry(msgspec.Struct, array_like=True, gc=False):
    id: int
    source: Source
    text: str | None
    shortened: bool
    cwd: str
    shell: str | None  # which one runs it, if that shell has said so
    began: float  # Unix time
    timed: bool  # a daemon saw it begin
    prompt_line: int
    line: int  # this and `offset` are where its output starts
    offset: int
    epoch: int
    ending: Ending | None = None

    @property
    def size(self) -> int:
        unfinished = self.ending.unfinished if self.ending else ()
        return len(self.text or "") + len(self.cwd) + sum(map(len, unfinished))

    def describe(self) -> wire.Command:
        ending = self.ending
        seconds = ending.time - self.began if ending and ending.time and self.timed else None
        return wire.Command(
            id=self.id,
            command=self.text,
            cwd=self.cwd,
            started_at=datetime.fromtimestamp(self.began, UTC),
            duration_ms=None if seconds is None else max(round(seconds * 1000), 0),
            exit_code=ending.status if ending else None,
            running=ending is None,
            source=self.source,
            shortened=self.shortened,
            prompt_line=self.prompt_line,
            output_line=self.line,
            end_line=ending.line if ending else None,
        )


class _Versioned(msgspec.Struct):
    version: int = VERSION


class Commands(_Versioned):
    entries: list[Entry] = []  # oldest first
    characters: int = 0  # the sum of their sizes
    revision: int = 0  # it grows with each change, which tells whether a stored copy is current

    @classmethod
    def decode(cls, data: bytes, where: str) -> "Commands":
        """Raises `msgspec.DecodeError` if `data` is damaged."""
        if not data:
            return cls()
        check_version(where, msgspec.msgpack.decode(data, type=_Versioned).version, VERSION)
        return msgspec.msgpack.decode(data, type=cls)

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @property
    def next_id(self) -> int:
        return self.entries[-1].id + 1 if self.entries else 1

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self._changed(entry.size)

    def update(self, entry: Entry, **fields: object) -> None:
        before = entry.size
        for name, value in fields.items():
            setattr(entry, name, value)
        self._changed(entry.size - before if entry.id >= self.entries[0].id else 0)

    def _changed(self, growth: int) -> None:
        self.revision += 1
        self.characters += growth
        entries = self.entries
        while len(entries) > MAX_COMMANDS or (self.characters > MAX_CHARACTERS and len(entries) > 1):
            self.characters -= entries.pop(0).size

    def running(self) -> list[Entry]:
        """Several, if one of them is a shell or leads to one. The outermost is first."""
        return [entry for entry in self.entries if entry.ending is None]

    def end_all(self, offset: int, line: int, status: int | None = None, *, seen: bool = False) -> None:
        """The terminal has ended. Its status is that of the command which its own shell was running."""
        for entry in self.running():
            ending = Ending(offset, max(line, entry.line), [], status, time.time() if seen else None)
            self.update(entry, ending=ending)
            status = None

    def last(self) -> wire.Command | None:
        return self.entries[-1].describe() if self.entries else None

    def find(self, wanted: int | Literal["last"]) -> Entry:
        entries = self.entries
        if not entries:
            raise OrcaError("invalid_argument", "This terminal has recorded no command.")
        first, last = entries[0].id, entries[-1].id
        number = last if wanted == "last" else wanted
        if not first <= number <= last:
            why = "has been dropped" if 0 < number < first else "does not exist"
            raise OrcaError(
                "invalid_argument", f"Command {number} {why}. This terminal has {first} to {last}."
            )
        return entries[number - first]
