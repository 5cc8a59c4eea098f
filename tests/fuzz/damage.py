"""Ways to spoil a checkpoint. Each puts the checksum right again, so that the reader has to go further."""

import contextlib
import struct
import zlib
from pathlib import Path

from msgspec import DecodeError, msgpack

HEADER = struct.Struct(">14sI")  # the magic string with the version; the body's checksum
NUMBERS = [0, 1, 2, 7, 255, 256, 500, 501, 1000, 1001, 65535, 65536, 0x110000, 2**31 - 1, 2**31, 2**32]
NUMBERS += [2**63 - 1, 2**64 - 1, -1, -2, -(2**31), -(2**63)]
TEXTS = ["", "\0", "\x01", "\uffff", "漢", "\u0301", "😀", "x" * 1001, "-1", "f" * 16, "f" * 100, "\x1b["]

_STORED = next(Path(__file__).parents[1].glob("terminals/homes/1/terminals/*.screen"))
VERSION_1 = msgpack.decode(zlib.decompress(_STORED.read_bytes()))["screen"]


def _split(checkpoint):
    magic, checksum = HEADER.unpack_from(checkpoint)
    body = checkpoint[HEADER.size :]
    assert _join(magic, body) == checkpoint, f"the header has changed: {magic}, {checksum}"
    return magic, body


def _join(magic, body):
    return HEADER.pack(magic, zlib.crc32(body)) + body


def overwrite(checkpoint, data, high, low, size):
    magic, body = _split(checkpoint)
    at, data = (high * 256 + low) % len(body), data[-1 - size % 16 :]
    return _join(magic, body[:at] + data + body[at + len(data) :])


def change_byte(checkpoint, high, low, byte):
    return overwrite(checkpoint, bytes([byte]), high, low, 0)


def change_value(checkpoint, high, low, how):
    """Change one value of the MessagePack body, and leave it well formed."""
    magic, body = _split(checkpoint)
    framed = not VERSION_1.startswith(magic)
    values = [msgpack.decode(frame) for frame in (_frames(body) if framed else [body])]
    places = [place for value in values for place in _places(value)]
    container, key = places[(high * 256 + low) % len(places)]
    container[key] = _changed(container[key], how, high + low)
    frames = map(msgpack.encode, values)
    return _join(magic, b"".join(len(frame).to_bytes(4) + frame if framed else frame for frame in frames))


def _frames(body):
    while body:
        end = 4 + int.from_bytes(body[:4])
        yield body[4:end]
        body = body[end:]


def _places(value):
    keys = value if isinstance(value, dict) else range(len(value))[:8] if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from _places(value[key])


def _changed(value, how, where):
    if isinstance(value, bool):
        return not value
    if value is None or isinstance(value, int):
        near = [value + step for step in (-1, 1, 2) if -(2**63) <= value + step < 2**64] if value else []
        return (NUMBERS + near)[how % (len(NUMBERS) + len(near))]
    if isinstance(value, dict):
        return value | {NUMBERS[how % len(NUMBERS)]: TEXTS[where % len(TEXTS)]}
    if isinstance(value, bytes) and how >= 64:
        # In version 1 a packed row is MessagePack itself.
        with contextlib.suppress(DecodeError, ValueError, IndexError, ZeroDivisionError):
            places = list(_places(row := msgpack.decode(value)))
            container, key = places[where % len(places)]
            container[key] = _changed(container[key], how - 64, where // 2)
            return msgpack.encode(row)
    at = where % (len(value) + 1)
    extra = {str: TEXTS[how % len(TEXTS)], bytes: bytes([where % 256])}.get(type(value))
    extra = [NUMBERS[how % len(NUMBERS)]] if extra is None else extra
    choices = [value[:at], value[at:], value * 2, value[:at] + extra + value[at + 1 :], value + extra]
    return choices[how % len(choices)]
