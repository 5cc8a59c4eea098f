"""What is stored of a terminal. docs/operations.md describes the formats."""

from datetime import datetime

import msgspec

from orca_daemon.protocol.local.files import check_version

VERSION = 1


class _Stored(msgspec.Struct, rename="camel"):
    version: int


class Mutation(msgspec.Struct, frozen=True):
    """The `clientMutationId` that made a terminal."""

    credential: str
    id: str
    digest: str  # of the parameters


class Launch(msgspec.Struct):
    """A start that is not over yet. It holds a user's text, so it never goes to disk."""

    text: str | None
    arguments: list[str]  # the shell's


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
    launch: Launch | None
    pid: int = 0
    attention: bool = False
    status: str = "running"
    exit_code: int | None = None
    signal: str | None = None
    exited_at: datetime | None = None
    final_offset: int = 0


class Checkpoint(_Stored):
    """The screen at a place in the stream."""

    offset: int
    resize: int
    last_output: float | None
    screen: bytes


def decode_checkpoint(data: bytes, where: str) -> Checkpoint:
    check_version(where, msgspec.msgpack.decode(data, type=_Stored).version, VERSION)
    return msgspec.msgpack.decode(data, type=Checkpoint)


def decode_record(data: bytes, where: str) -> Record:
    check_version(where, msgspec.json.decode(data, type=_Stored).version, VERSION)
    return msgspec.json.decode(data, type=Record)
