"""Terminals in the order in which they need a person, and as rows that fit a window.

A terminal is its JSON object here. One that has the extra key `environment` is shown as `NAME:TITLE`.
Everything returned is safe to write to the caller's terminal.
"""

from __future__ import annotations

import os
import time
from datetime import datetime

from orca_cli import cells
from orca_cli.output import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    Terminal = dict[str, Any]

# Every state, the most urgent first, with its colour. `prompt` is a shell that runs nothing.
STATES = {
    "blocked": "1;33",
    "error": "1;31",
    "done": "1;32",
    "working": "36",
    "starting": "36",
    "idle": "",
    "unknown": "",
    "prompt": "",
    "exited": "2",
    "lost": "2",
}
_RANKS = {state: rank for rank, state in enumerate(STATES)}
_BOLD, _FAINT, _RED = "1", "2", "31"

_HEADINGS = ("TITLE", "PROGRAM", "STATE", "FOR", "LAST", "FOLDER")
_TITLE, _PROGRAM, _STATE, _FOR, _LAST, _FOLDER = range(len(_HEADINGS))
# When the window is too narrow, columns shrink to these widths, in this order. At 0 a column is left out.
_SHRINKING = (
    *((_FOLDER, 24), (_PROGRAM, 12), (_TITLE, 24), (_FOLDER, 14), (_PROGRAM, 8), (_TITLE, 17)),
    *((_FOLDER, 0), (_LAST, 0), (_TITLE, 10), (_PROGRAM, 0), (_FOR, 0), (_TITLE, 1), (_STATE, 0)),
)
_MARK, _GAP, _BELOW = "! ", "  ", "    "
_MESSAGE_CELLS = 20  # what other columns leave for a message, as long as that costs none of them its place


def state(terminal: Terminal) -> str:
    if terminal["status"] != "running":
        return str(terminal["status"])
    if "program" not in terminal:  # the host is too old to know
        return "working" if terminal["activity"] == "working" else "unknown"
    return str(terminal["program"]["state"]) if terminal["program"] else "prompt"


def needs_attention(terminal: Terminal) -> bool:
    calls = terminal["status"] == "running" and terminal["activity"] == "attention"
    return bool(calls or terminal.get("failed"))


def ordered(terminals: Iterable[Terminal]) -> list[Terminal]:
    """Those that need attention come first, and of those in one state the one that has waited longest."""

    def urgency(terminal: Terminal) -> tuple[bool, int, float]:
        rank = _RANKS.get(state(terminal), _RANKS["unknown"])
        if terminal.get("failed"):
            rank = min(rank, _RANKS["error"])
        return (False, rank, _since(terminal)) if needs_attention(terminal) else (True, rank, 0)

    return sorted(terminals, key=urgency)


def _since(terminal: Terminal) -> float:
    """When the terminal entered its state."""
    if program := terminal.get("program"):
        return _seconds(program["since"])
    last = terminal.get("lastCommand")
    if not terminal["exitedAt"] and last and last["durationMs"] is not None:
        return _seconds(last["startedAt"]) + float(last["durationMs"]) / 1000
    return _seconds(terminal["exitedAt"] or terminal["lastOutputAt"] or terminal["createdAt"])


def _seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def _age(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return f"{max(int(seconds), 0)}s"  # another host's clock may be ahead of ours


def _last_status(terminal: Terminal) -> object:
    if terminal["status"] != "running":
        return terminal["signal"].removeprefix("SIG") if terminal["signal"] else terminal["exitCode"]
    return (terminal.get("lastCommand") or {}).get("exitCode")


def _message(terminal: Terminal) -> str:
    program = terminal.get("program") or {}
    text = program.get("message") or terminal.get("notification")
    if needs_attention(terminal) and not text and state(terminal) not in ("blocked", "error", "done"):
        text = "failed" if terminal.get("failed") else "rang the bell"
    return one_line(": ".join(filter(None, [program.get("reason"), text])))


def _values(terminal: Terminal, home: str | None, now: float) -> list[str]:
    title, folder = terminal["title"] or terminal["handle"], terminal["cwd"]
    if environment := terminal.get("environment"):
        title = f"{environment}:{title}"
    elif home and f"{folder}{os.sep}".startswith(home + os.sep):
        folder = "~" + folder.removeprefix(home)
    program = terminal["program"]["name"] if terminal.get("program") else terminal["shell"]
    age = _age(now - _since(terminal))
    return list(map(one_line, (title, program, state(terminal), age, _last_status(terminal), folder)))


def wants_colour(descriptor: int = 1) -> bool:
    return os.isatty(descriptor) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


class Table:
    """`heading`, and in `rows` one line for each terminal, in the order given and at most `width` cells wide.

    `home` is the folder to show as `~`; give none for another host's terminals.
    """

    def __init__(
        self, terminals: Sequence[Terminal], width: int, *, colour: bool = False, home: str | None = None
    ) -> None:
        self._terminals, self._width, self._colour = terminals, width, colour
        now = time.time()
        self._values = [_values(terminal, home, now) for terminal in terminals]
        self._messages = [_message(terminal) for terminal in terminals]
        self._widths = [
            max(map(cells.width, column)) for column in zip(_HEADINGS, *self._values, strict=True)
        ]
        for column, least in _SHRINKING:
            wanted = _MESSAGE_CELLS if least >= 14 and any(self._messages) else -len(_GAP)
            if (excess := wanted - self._room()) > 0:
                self._widths[column] = least and min(
                    self._widths[column], max(self._widths[column] - excess, least)
                )
        last = "MESSAGE" if any(self._messages) and self._room() >= len("MESSAGE") else ""
        self.heading = self._paint(self._line(False, _HEADINGS, {}, last), _FAINT)

    @property
    def rows(self) -> list[str]:
        return [self._row(index, message) for index, message in enumerate(self._messages)]

    def lines(self) -> list[str]:
        """The heading and rows. A call for attention that its row would cut gets a line of its own."""
        lines = [self.heading]
        for index, message in enumerate(self._messages):
            if message and needs_attention(self._terminals[index]) and cells.width(message) > self._room():
                lines += [self._row(index, ""), cells.cut(_BELOW + message, self._width)]
            else:
                lines.append(self._row(index, message))
        return lines

    def _room(self) -> int:
        """The cells that the columns leave for a message."""
        return self._width - len(_MARK) - sum(width + len(_GAP) for width in self._widths if width)

    def _row(self, index: int, message: str) -> str:
        values, urgent = self._values[index], needs_attention(self._terminals[index])
        colours = {
            _TITLE: _BOLD if urgent else "",
            _STATE: STATES.get(values[_STATE], ""),
            _LAST: "" if values[_LAST] in ("0", "-") else _RED,
        }
        return self._line(urgent, values, colours, message)

    def _line(self, urgent: bool, values: Sequence[str], colours: dict[int, str], message: str) -> str:
        shown = []
        for column, width in enumerate(self._widths):
            if width:
                text = cells.cut(values[column], width, keep_end=column == _FOLDER)
                shown.append(self._paint(text, colours.get(column, "")) + " " * (width - cells.width(text)))
        shown.append(cells.cut(message, self._room()))
        return ((_MARK if urgent else " " * len(_MARK)) + _GAP.join(shown)).rstrip()

    def _paint(self, text: str, colour: str) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if colour and self._colour else text
