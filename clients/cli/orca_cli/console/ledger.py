"""What programs have set in the caller's window, and the sequences that take it back. No I/O.

A full reset would be simpler, but it wipes the caller's scrollback. A soft reset misses most of this, and in
xterm it drops the caller's own palette. So each change is noted as it passes, with what undoes it.
"""

import re
from collections import Counter
from collections.abc import Iterable

from orca_cli.console import questions
from orca_cli.console.framing import Framing
from orca_cli.console.titles import Titles

CANCEL = b"\x18"  # ends a sequence that the stream left open
_KITTY_OFF = b"\x1b[<99u\x1b[=0u"
_KEYBOARD_OFF = _KITTY_OFF + b"\x1b[>4;0m"
_POINTER_OFF = b"\x1b]22;<\x1b\\" * 16 + b"\x1b]22;text\x1b\\\x1b]22;\x1b\\"  # not all know the empty name
_MAX_NOTED = 1024

MOUSE_MODES = (b"?9", b"?1000", b"?1002", b"?1003")
_INPUT_MODES = (b"?1", *MOUSE_MODES, b"?1004", b"?1005", b"?1006", b"?1015", b"?1016", b"?2004", b"?9001")
# What a snapshot takes for granted, whatever the window had before.
_ASSUMED = {b"?7": True, b"?25": True, **dict.fromkeys((b"4", b"20", b"?66", *_INPUT_MODES), False)}
_USUALLY_ON = (b"?2", b"?8", b"12")
_ALTERNATE = (b"?47", b"?1047", b"?1049")
_ALL_COLOURS = (b"10", b"11", b"12", *(b"4;%d" % index for index in range(256)))
_KITTY_COLOURS = {b"foreground": b"10", b"background": b"11", b"cursor": b"12"}

_SETTING = re.compile(
    rb"""\x1b(?:
        \[ (?: (?P<prefix>[?<=>]) | (?=[\d;]*[ -/]?[ghlpqtPQ](?<![\d;\[][PQ])) )
           (?P<numbers>[\d;]*) (?P<final>[ -/]?[@-~])
      | \] 0*(?P<command>\d{1,5}) (?:;(?P<text>[^\a\x18\x1a\x1b]*))? (?:\a|\x1b\\|(?=\x1b))
      | (?P<escape> [Hc] | [)*+\-./][0-~] | %@ | \ G )
    )""",
    re.VERBOSE,
)
_ITERM_SETTING = re.compile(rb"SetUserVar=[^=]*=|SetBadgeFormat=")


def _osc(body: bytes) -> bytes:
    return b"\x1b]%s\x1b\\" % body


def _switch(mode: bytes, on: bool) -> bytes:
    return b"\x1b[%s%s" % (mode, b"h" if on else b"l")


class Ledger:
    """`asks` is None where we cannot read the window's answers. `folder` is the caller's, as a URL."""

    def __init__(self, asks: questions.Questions | None, folder: bytes) -> None:
        self.titles = Titles()
        self.modes: dict[bytes, bool] = {}  # those that a program has set or reset, such as b"?1006"
        self.keyboard_may_be_on = False
        self._asks = asks
        self._folder = folder
        self._framing = Framing()
        self._undo: dict[bytes, bytes] = {}  # resets, each with the question about what it resets, if any
        self._resets_owed: dict[bytes, None] = {}  # for what we have set to the window's own value
        self._colour_pops: Counter[bytes] = Counter()
        self._tabs_changed = False

    @property
    def in_string(self) -> bool:
        return self._framing.in_string

    def feed(self, data: bytes) -> bytes:
        """Take a program's output, and return what to write to the window."""
        return _SETTING.sub(self._see, self._framing.feed(data))

    def undo(self, columns: int, *, for_good: bool = False) -> bytes:
        """Return what makes the window a fresh terminal in its own colours. Its text stays.

        `for_good` only resets colours and the cursor. The window is then asked whether that was enough.
        """
        modes, self.modes = self.modes, {}
        in_alternate = modes.pop(b"?1049", False)
        parts = [CANCEL, b"\x1b[?2026l", _KITTY_OFF, _POINTER_OFF * (_POINTER_OFF in self._undo)]
        if modes.pop(b"?6", False):  # leaving origin mode homes the cursor, and the rows below are in use
            parts.append(b"\x1b[?6l\x1b[r\x1b[9999H")
        # Each screen has its own keyboard and pointer. Leaving the alternate one restores a cursor even if it
        # was entered in a way that saved none, so one is saved first.
        parts.append(b"\x1b[?1049l" if in_alternate else b"\x1b7\x1b[?1049l")
        parts += [_KEYBOARD_OFF, b"\x1b[<u", b"\x1b7\x1b[r\x1b8"]
        parts += [self._as_found(mode, on) for mode, on in modes.items() if mode not in _ASSUMED]
        parts += [_switch(mode, on) for mode, on in _ASSUMED.items() if mode != b"?66"]
        parts += [pop * count for pop, count in self._colour_pops.items()]
        parts += [
            *self._resets(for_good),
            b"\x1b>\x1b(B\x0f\x1b[0m",
            _osc(b"8;;"),
            self.titles.forget_program(),
        ]
        if self._tabs_changed:
            stops = b"".join(b"\x1b[%dG\x1bH" % (x + 1) for x in range(0, columns, 8))
            # The last is for the columns that a wider window would have, where the window knows it.
            parts.append(b"\x1b7\x1b[3g%s\x1b8\x1b[?5W" % stops)
        self._framing, self._undo, self._colour_pops = Framing(), {}, Counter()
        self._tabs_changed = self.keyboard_may_be_on = False
        return b"".join(parts)

    def _resets(self, for_good: bool) -> list[bytes]:
        if for_good or not self._asks:
            return [*self._resets_owed, *self._undo]
        found = self._asks.found
        self._resets_owed |= {reset: None for reset, question in self._undo.items() if question in found}
        return [found.get(question, reset) for reset, question in self._undo.items()]

    def _as_found(self, mode: bytes, on: bool) -> bytes:
        if self._asks and (found := self._asks.found.get(questions.about_mode(mode))):
            return found
        usual = mode in _USUALLY_ON
        return _switch(mode, usual) if on != usual else b""

    def _note(self, undo: bytes, question: bytes = b"") -> None:
        if len(self._undo) < _MAX_NOTED:
            self._undo[undo] = question or self._undo.get(undo, b"")

    def _ask_colours(self, addresses: Iterable[bytes]) -> bytes:
        """The question goes just before the first change, so a window is asked only what matters."""
        return self._asks.ask(map(questions.about_colour, addresses)) if self._asks else b""

    def _see(self, match: re.Match[bytes]) -> bytes:
        if match["final"]:
            numbers = [number.lstrip(b"0") or b"0" for number in match["numbers"].split(b";")]
            return self._see_csi(match[0], match["prefix"] or b"", numbers, match["final"])
        if match["command"]:
            return self._see_osc(match[0], int(match["command"]), match["text"] or b"")
        match escape := match["escape"]:
            case b"c":
                self.modes = {mode: on for mode, on in self.modes.items() if mode != b"?1049"}
                return self._ask_colours(_ALL_COLOURS) + self.titles.around_reset(match[0])
            case b"H":
                self._tabs_changed = True
            case b"%@":
                self._note(b"\x1b%G")
            case b" G":  # eight-bit answers
                self._note(b"\x1b F")
            case _:  # a character set for G1, G2 or G3
                self._note(b"\x1b%sB" % escape[:1].translate(bytes.maketrans(b"-./", b")*+")))
        return match[0]

    def _see_csi(self, sequence: bytes, prefix: bytes, numbers: list[bytes], final: bytes) -> bytes:
        first, second = [*numbers, b"0"][:2]
        match prefix + final:
            case b"h" | b"l" | b"?h" | b"?l" | b"?r":  # the last restores saved values, which may be "on"
                for number in numbers:
                    self._see_mode(prefix + number, final != b"l")
            case b"t" if first == b"22":
                if second != b"1":
                    self.titles.push()
                return b""
            case b"t" if first == b"23":
                return b"" if second == b"1" else self.titles.pop()
            case b">u" | b"=u":
                self.keyboard_may_be_on |= first != b"0"
            case b">m" | b">n" if first == b"4":
                self.keyboard_may_be_on |= second != b"0"
            case b">m" | b">n":
                self._note(b"\x1b[>%sm" % first)
            case b">s":  # whether Shift goes to a program that uses the mouse
                self._note(b"\x1b[>0s")
            case b">p":  # when the pointer hides
                self._note(b"\x1b[>1p")
            case b" q":
                self._note(b"\x1b[0 q", questions.CURSOR)
            case b'"q':
                self._note(b'\x1b[0"q')
            case b"g":
                self._tabs_changed = True
            case b"!p":
                return self._ask_colours(_ALL_COLOURS) + sequence
            case b"#P" | b"#Q":
                return sequence * self._stack_colours(b"\x1b[#Q", push=final == b"#P")
        return sequence

    def _see_mode(self, mode: bytes, on: bool) -> None:
        if mode in _ALTERNATE:
            self.modes[b"?1049"] = on and mode == b"?1049"
        elif mode != b"?1048" and (mode in self.modes or len(self.modes) < _MAX_NOTED):
            self.modes[mode] = on

    def _stack_colours(self, pop: bytes, *, push: bool) -> bool:
        """Return whether to pass it on. A pop whose push the window never got would take the caller's."""
        if not (push or self._colour_pops[pop]):
            return False
        self._colour_pops[pop] = min(self._colour_pops[pop] + (1 if push else -1), _MAX_NOTED)
        return True

    def _see_osc(self, sequence: bytes, command: int, text: bytes) -> bytes:
        fields = text.split(b";")
        match command:
            case 0 | 1 | 2:
                return self.titles.set(sequence, command, text)
            case 4 | 5:
                return self._colours(b"%d;%d" % (command, int(n)) for n in _indices(fields[::2])) + sequence
            case _ if 10 <= command <= 19:
                return self._colours(b"%d" % n for n in range(command, 20)[: len(fields)]) + sequence
            case 104 | 105:
                indices = _indices(fields) or range(256 if command == 104 else 5)
                return self._ask_colours(b"%d;%d" % (command - 100, int(n)) for n in indices) + sequence
            case _ if 110 <= command <= 119:
                return self._ask_colours([b"%d" % (command - 100)]) + sequence
            case 21:  # kitty's colours, by name
                names = [field.partition(b"=")[0] for field in fields]
                for name in names:
                    self._note(_osc(b"21;" + name))
                known = [_KITTY_COLOURS[name] for name in names if name in _KITTY_COLOURS]
                return self._colours([*known, *(b"4;" + n for n in _indices(names))]) + sequence
            case 30001 | 30101:
                return sequence * self._stack_colours(_osc(b"30101"), push=command == 30001)
            case 133 if fields[0] == b"D" and self.keyboard_may_be_on:
                # A killed program leaves its keyboard protocol on. The daemon's screen does this too.
                self.keyboard_may_be_on = False
                return _KEYBOARD_OFF + sequence
        if undo := self._undoing(command, text):
            self._note(undo)
        return sequence

    def _colours(self, addresses: Iterable[bytes]) -> bytes:
        addresses = list(addresses)
        for address in addresses:
            self._note(
                _osc(b"10" + address if b";" in address else b"1" + address), questions.about_colour(address)
            )
        return self._ask_colours(addresses)

    def _undoing(self, command: int, text: bytes) -> bytes | None:
        match command:
            case 6 if text.startswith(b"1;bg;"):  # iTerm2's colour of the tab
                return _osc(b"6;1;bg;*;default")
            case 7:
                return _osc(b"7;" + self._folder)
            case 9 if text.startswith(b"4;"):
                return _osc(b"9;4;0")
            case 22:
                return _POINTER_OFF
            case 50 | 1337 if text.startswith(b"CursorShape="):
                return b"\x1b[0 q"
            case 1337 if setting := _ITERM_SETTING.match(text):
                return _osc(b"1337;" + setting[0])
            case 1337 if text.startswith(b"SetColors="):
                return b"".join(map(_osc, (b"104", b"110", b"111", b"112", b"1337;SetColors=tab=default")))
            case 7501:
                return _osc(b"7501;state=clear")
        return None


def _indices(fields: list[bytes]) -> list[bytes]:
    return [field for field in fields if field.isdigit() and len(field) <= 3]
