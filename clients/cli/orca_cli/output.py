"""Printing. Whatever a terminal or a daemon supplied is made harmless here, on its way to the caller."""

from __future__ import annotations

import codecs
import errno
import json
import sys

from orca_cli.cells import width
from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))}
_IN_TEXT = {code: shown for code, shown in _CONTROLS.items() if chr(code) not in "\t\n"}
# A value must also stay on its line, and may not reorder the values beside it.
_IN_VALUE = {
    **_CONTROLS,
    **{code: f"\\u{code:04x}" for code in (*range(0x2028, 0x202F), *range(0x2066, 0x206A))},
    ord("\n"): "\\n",
    ord("\t"): "\\t",
}

_whole_characters = codecs.getincrementaldecoder("utf-8")("replace")


class ReaderGoneError(Exception):
    """Standard output is a pipe that nobody reads any more."""


class UnwritableError(Exception):
    """Standard output takes no more for another reason, such as a full disk."""


def write(data: bytes) -> None:
    """Write bytes as they are."""
    if sys.stdout is None:
        return
    if sys.platform == "win32" and sys.stdout.isatty():
        # The start of a character waits for its end. A console would show it as U+FFFD, and from Python 3.13
        # on it takes none of those bytes, so that the flush never ends.
        data = _whole_characters.decode(data).encode()
    try:
        while data:  # under PYTHONUNBUFFERED a signal can cut a write short
            data = data[sys.stdout.buffer.write(data) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        if error.errno in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as EINVAL
            raise ReaderGoneError from None
        raise UnwritableError(f"Could not write the output: {error.strerror}.") from None


def print_lines(lines: Iterable[str]) -> None:
    write("".join(f"{line}\n" for line in lines).translate(_IN_TEXT).encode(errors="backslashreplace"))


def print_json(value: object) -> None:
    write(json.dumps(value, separators=(",", ":")).encode() + b"\n")


def note(message: str) -> None:
    if sys.stderr:  # with None, `print` would put it among the results
        print(f"orca: {one_line(message)}", file=sys.stderr, flush=True)


def print_error(error: OrcaError, as_json: bool) -> None:
    if as_json:
        data = {"data": error.data} if error.data else {}
        print_json({"ok": False, "error": {"code": error.code, "message": error.message, **data}})
    else:
        reason = f": {error.data['reason']}" if "reason" in error.data else ""
        note(f"{error.message} [{error.code}{reason}]")


def one_line(value: object) -> str:
    return "-" if value is None else str(value).translate(_IN_VALUE)


def columns(rows: Iterable[Sequence[object]]) -> list[str]:
    cells = [[one_line(value) for value in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)).rstrip()
        for row in cells
    ]


def table(headings: str, rows: Sequence[Sequence[object]], when_empty: str) -> list[str]:
    return columns([headings.split(), *rows]) if rows else [when_empty]


def details(values: Mapping[str, object]) -> list[str]:
    """One `name: value` a line, without those that are null or empty."""
    return columns(
        (
            f"{name}:",
            json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value,
        )
        for name, value in values.items()
        if value not in (None, [], {})
    )


def local_time(timestamp: str | None) -> str | None:
    from datetime import datetime

    return timestamp and datetime.fromisoformat(timestamp).astimezone().strftime("%Y-%m-%d %H:%M:%S")
