"""A checkpoint's bytes: a header with the format's version and a checksum, then MessagePack frames.

The first frame is the `State`. The history and the transcript follow in batches, because one call to the
codec holds the GIL throughout.
"""

import struct
import zlib
from collections.abc import Iterator

import msgspec

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.screen.checkpoint import version1
from orca_daemon.screen.checkpoint.checks import check
from orca_daemon.screen.checkpoint.state import State, capture, rebuild
from orca_daemon.screen.engine.parser import Parser

VERSION = 2
_MAGIC = b"orca-screen\0"
_HEADER = struct.Struct(f">{len(_MAGIC)}sHI")
_LENGTH_SIZE = 4
_BATCH = 512


class _Batch(msgspec.Struct, array_like=True):
    history: list[bytes]
    transcript: list[str]


def dump(parser: Parser, cols: int) -> bytes:
    state = capture(parser, cols)
    history, transcript = state.history, state.transcript
    state.history, state.transcript = [], []
    starts = range(0, max(len(history), len(transcript)), _BATCH)
    frames, checksum = [], 0
    for value in state, *(_Batch(history[n : n + _BATCH], transcript[n : n + _BATCH]) for n in starts):
        body = msgspec.msgpack.encode(value)
        frames.append(len(body).to_bytes(_LENGTH_SIZE) + body)
        checksum = zlib.crc32(frames[-1], checksum)
    return b"".join([_HEADER.pack(_MAGIC, VERSION, checksum), *frames])


def load(data: bytes, scrollback: int, vetted: bool = False) -> tuple[Parser, int]:
    if len(data) < _HEADER.size or data[: len(_MAGIC)] != _MAGIC:
        raise ValueError("not a screen checkpoint")
    _, version, checksum = _HEADER.unpack_from(data)
    if version > VERSION:
        raise OrcaError(
            "incompatible_runtime",
            f"A saved screen has format {version}, and this release reads up to {VERSION}. "
            "Run the newer orca-daemon that wrote it.",
        )
    body = memoryview(data)[_HEADER.size :]
    try:
        if zlib.crc32(body) != checksum:
            raise ValueError("wrong checksum")
        state = version1.decode(body) if version == 1 else _decode(body)
        if not vetted:
            check(state)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"the screen checkpoint is damaged: {error}") from error
    return rebuild(state, scrollback), state.cols


def _decode(body: memoryview) -> State:
    frames = _frames(body)
    state = msgspec.msgpack.decode(next(frames, b""), type=State)
    for frame in frames:
        batch = msgspec.msgpack.decode(frame, type=_Batch)
        state.history += batch.history
        state.transcript += batch.transcript
    return state


def _frames(body: memoryview) -> Iterator[memoryview]:
    while body:
        end = _LENGTH_SIZE + int.from_bytes(body[:_LENGTH_SIZE])
        yield body[_LENGTH_SIZE:end]
        body = body[end:]
