"""The list to choose a terminal from: keys in, a screen or a choice out. No I/O."""

import codecs
from collections.abc import Callable, Sequence
from typing import NamedTuple

from orca_cli import cells, output, overview
from orca_cli.attach import keys
from orca_cli.attach.others import Terminal
from orca_cli.console.input_parts import Part

OPEN = b"\x1b[?1049h\x1b[?2004h"
_MAX_FILTER = 200
_MOVES = {
    **dict.fromkeys((b"\x1b[A", b"\x1bOA", b"\x10", b"\x1b[Z"), -1),  # Up, Ctrl-P, Shift-Tab
    **dict.fromkeys((b"\x1b[B", b"\x1bOB", b"\x0e", b"\t"), 1),  # Down, Ctrl-N, Tab
    b"\x1b[5~": -10,
    b"\x1b[6~": 10,
}
_OTHER_ROWS = 3  # the filter, the heading and the foot


class Open(NamedTuple):
    handle: str


class Create(NamedTuple):
    title: str


class Cancel(NamedTuple):
    pass


Choice = Open | Create | Cancel


def _words_of(terminal: Terminal) -> str:
    program = terminal.get("program") or {}
    fields = [terminal["title"] or terminal["handle"], program.get("name") or terminal["shell"]]
    fields += [overview.state(terminal), program.get("message"), terminal["project"], terminal["cwd"]]
    return " ".join(filter(None, fields)).casefold()


class Picker:
    def __init__(
        self, terminals: Callable[[], Sequence[Terminal]], *, may_create: bool, home: str | None, foot: str
    ) -> None:
        self.foot = foot
        self._terminals, self._may_create, self._home = terminals, may_create, home
        self._filter = ""
        self._decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        # A choice and not a row's number, so that Enter never takes a row that has just moved there.
        self._selected: Open | Create | None = None

    def _matches(self) -> list[Terminal]:
        """A title that is the filter comes first, then titles that hold it, other matches, and ended ones."""
        text = self._filter.strip().casefold()
        found = [one for one in self._terminals() if all(word in _words_of(one) for word in text.split())]

        def closeness(terminal: Terminal) -> int:
            title = (terminal["title"] or "").casefold()
            if terminal["status"] != "running":
                return 3
            return (title != text) + (text not in title) if text else 2

        return sorted(overview.ordered(found), key=closeness)

    def _choices(self, matches: list[Terminal]) -> list[Open | Create]:
        choices: list[Open | Create] = [Open(terminal["handle"]) for terminal in matches]
        title = self._filter.strip()
        taken = any(one["title"] == title and one["status"] == "running" for one in matches)
        if self._may_create and not taken:
            choices.append(Create(title))
        return choices

    def _place(self, choices: list[Open | Create]) -> int:
        return choices.index(self._selected) if self._selected in choices else 0

    def take(self, parts: list[Part]) -> tuple[Choice | None, list[Part]]:
        """Return the choice once one is made, and the input that followed it."""
        for index, part in enumerate(parts):
            data = part.data if part.pasted else keys.decode(part.data).plain
            if part.sent and not data.startswith(b"\x1b["):
                data = part.data[part.sent :]
            pieces = [data] if data.startswith(b"\x1b") else [bytes([byte]) for byte in data]
            for count, piece in enumerate(pieces, 1):
                if part.pasted and piece < b" ":
                    self._type(b" " * piece.isspace())
                elif (choice := self._press(piece)) is not None:
                    rest = b"".join(pieces[count:])
                    return choice, [Part(rest)] * bool(rest) + parts[index + 1 :]
        return None, []

    def _press(self, key: bytes) -> Choice | None:
        if key in (b"\x1b", b"\x03", b"\x07") or (key == b"\x04" and not self._filter):
            return Cancel()
        if key in (b"\r", b"\n", *_MOVES) and (choices := self._choices(self._matches())):
            place = self._place(choices)
            if key not in _MOVES:
                return choices[place]
            self._selected = choices[min(max(place + _MOVES[key], 0), len(choices) - 1)]
        elif key in (b"\x7f", b"\b"):
            self._set_filter(self._filter[:-1])
        elif key == b"\x15":  # Ctrl-U
            self._set_filter("")
        elif key == b"\x17":  # Ctrl-W
            self._set_filter("".join(self._filter.rstrip().rpartition(" ")[:2]))
        elif key >= b" ":
            self._type(key)
        return None

    def _type(self, data: bytes) -> None:
        if (text := self._decoder.decode(data)) and text.isprintable():
            self._set_filter((self._filter + text)[:_MAX_FILTER])

    def _set_filter(self, text: str) -> None:
        self._filter, self._selected = text, None

    def render(self, columns: int, rows: int) -> bytes:
        matches = self._matches()
        choices = self._choices(matches)
        place, room, width = self._place(choices), max(rows - _OTHER_ROWS, 1), columns - 1
        # An empty list leaves the selection free, to go to the first terminal that appears.
        self._selected = choices[place] if matches else None
        table = overview.Table(matches, width - 1, colour=overview.wants_colour(), home=self._home)
        lines = table.rows
        if len(choices) > len(matches):
            title = self._filter.strip()
            lines.append(cells.cut(f"+ New terminal {title!r}" if title else "+ New terminal", width - 1))
        lines = [_marked(line) if number == place else f" {line}" for number, line in enumerate(lines)]
        first = place - place % room
        prompt = cells.cut(f"Attach to: {self._filter}", width, keep_end=True)
        heading = (
            f" {table.heading}" if matches else cells.cut(" No terminal matches." * bool(self._filter), width)
        )
        count = f"{min(place + 1, len(matches))}/{len(matches)}  " * (len(lines) > room)
        body = [heading, *lines[first : first + room], *[""] * room][: room + 1]
        shown = [prompt, *body, cells.cut(output.one_line(count + self.foot), width)]
        shown = shown if rows > _OTHER_ROWS else [prompt, lines[place] if lines else ""][:rows]
        screen = "\x1b[K\r\n".join(shown)
        return f"\x1b[H{screen}\x1b[K\x1b[1;{cells.width(prompt) + 1}H".encode(errors="replace")


def _marked(line: str) -> str:
    return "\x1b[7m>" + line.replace("\x1b[0m", "\x1b[0;7m") + "\x1b[0m"
