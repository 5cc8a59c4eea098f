"""What each control character and escape sequence does."""

from collections.abc import Callable
from functools import partial
from typing import Any

from orca_daemon.screen.engine import charsets
from orca_daemon.screen.engine.emulator import Emulator
from orca_daemon.screen.engine.row import Row
from orca_daemon.screen.engine.style import parse_sgr
from orca_daemon.screen.syntax import parse_csi, parse_osc, split_controls

Handler = Callable[..., None]
# A handler and what follows the emulator in its arguments; or, for SGR, None and the (keep, add) masks.
Command = tuple[Handler | None, tuple[Any, ...]]

MAX_CACHED = 16384
MAX_CACHED_LENGTH = 64


def _ignore(_emulator: Emulator) -> None:
    pass


_NOTHING: Command = (_ignore, ())

_FIXED: dict[str, Command] = {
    "\a": (Emulator.bell, ()),
    "\b": (Emulator.backspace, ()),
    "\t": (Emulator.tab, ()),
    **dict.fromkeys("\n\v\f", (Emulator.linefeed, ())),
    "\r": (Emulator.carriage_return, ()),
    "\r\n": (Emulator.new_line, ()),
    "\x0e": (Emulator.shift, (1,)),
    "\x0f": (Emulator.shift, (0,)),
    "\x1b7": (Emulator.save_cursor, ()),
    "\x1b8": (Emulator.restore_cursor, ()),
    "\x1bD": (Emulator.index, ()),
    "\x1bE": (Emulator.next_line, ()),
    "\x1bH": (Emulator.set_tab_stop, ()),
    "\x1bM": (Emulator.reverse_index, ()),
    "\x1bc": (Emulator.reset, ()),
    "\x1b=": (Emulator.set_keypad, (True,)),
    "\x1b>": (Emulator.set_keypad, (False,)),
    "\x1b#8": (Emulator.alignment_display, ()),
    "\x1b%@": (Emulator.select_default_charset, ()),
    "\x1b%G": (Emulator.select_default_charset, ()),
    **{
        f"\x1b{final}": (Emulator.shift, (slot,))
        for final, slot in zip("~n}o|", (1, 2, 2, 3, 3), strict=True)
    },
    **{
        f"\x1b{intermediate}{name}": (Emulator.designate, (slot, name))
        for intermediate, slot in zip("()*+-.", (0, 1, 2, 3, 1, 2), strict=True)
        for name in charsets.TABLES
    },
}

_ALL = -1

# Prefix, intermediates and final byte -> (handler, how many parameters it takes)
_CSI: dict[str, tuple[Handler, int]] = {
    "@": (Emulator.insert_characters, 1),
    "A": (Emulator.cursor_up, 1),
    "B": (Emulator.cursor_down, 1),
    "C": (Emulator.cursor_forward, 1),
    "D": (Emulator.cursor_back, 1),
    "E": (Emulator.cursor_down1, 1),
    "F": (Emulator.cursor_up1, 1),
    "G": (Emulator.cursor_to_column, 1),
    "H": (Emulator.cursor_position, 2),
    "I": (Emulator.tab_forward, 1),
    "J": (Emulator.erase_in_display, 1),
    "K": (Emulator.erase_in_line, 1),
    "L": (Emulator.insert_lines, 1),
    "M": (Emulator.delete_lines, 1),
    "P": (Emulator.delete_characters, 1),
    "S": (Emulator.scroll_up, 1),
    "T": (Emulator.scroll_down, 1),
    "X": (Emulator.erase_characters, 1),
    "Z": (Emulator.tab_back, 1),
    "`": (Emulator.cursor_to_column, 1),
    "a": (Emulator.cursor_forward, 1),
    "b": (Emulator.repeat, 1),
    "d": (Emulator.cursor_to_line, 1),
    "e": (Emulator.cursor_down_past_margin, 1),
    "f": (Emulator.cursor_position, 2),
    "g": (Emulator.clear_tab_stop, 1),
    "h": (Emulator.set_mode, _ALL),
    "l": (Emulator.reset_mode, _ALL),
    "r": (Emulator.set_margins, 2),
    "s": (Emulator.save_cursor, 0),
    "t": (Emulator.window_operation, 2),
    "u": (Emulator.restore_cursor, 0),
    "?J": (partial(Emulator.erase_in_display, private=True), 1),
    "?K": (partial(Emulator.erase_in_line, private=True), 1),
    "?h": (partial(Emulator.set_mode, private=True), _ALL),
    "?l": (partial(Emulator.reset_mode, private=True), _ALL),
    ">m": (Emulator.set_key_modifiers, 2),
    ">n": (Emulator.disable_key_modifiers, 1),
    ">s": (lambda emulator, how: emulator.window.set_shift_capture(how), 1),
    ">u": (Emulator.push_keyboard, 1),
    "<u": (Emulator.pop_keyboard, 1),
    "=u": (Emulator.set_keyboard, 2),
    "!p": (Emulator.soft_reset, 0),
    '"q': (Emulator.protect, 1),
    " q": (Emulator.set_cursor_style, 1),
    " @": (partial(Emulator.shift_columns, shift=Row.delete, at_cursor=False), 1),
    " A": (partial(Emulator.shift_columns, shift=Row.insert, at_cursor=False), 1),
    "'}": (partial(Emulator.shift_columns, shift=Row.insert, at_cursor=True), 1),
    "'~": (partial(Emulator.shift_columns, shift=Row.delete, at_cursor=True), 1),
}

OSC: dict[int, Callable[[Emulator, int, str], None]] = {
    **dict.fromkeys((0, 1, 2), Emulator.set_titles),
    **dict.fromkeys((4, 5, *range(10, 20)), Emulator.set_colours),
    **dict.fromkeys((104, 105, *range(110, 120)), Emulator.reset_colours),
    7: lambda emulator, _, text: emulator.set_folder(text),
    8: lambda emulator, _, text: emulator.set_link(text),
    9: lambda emulator, _, text: emulator.notify_or_report(text),
    21: lambda emulator, _, text: emulator.window.set_kitty_colours(text),
    22: lambda emulator, _, text: emulator.window.set_pointer(text),
    99: lambda emulator, _, text: emulator.notices.notify_kitty(text),
    133: lambda emulator, _, text: emulator.prompt_mark(text),
    777: lambda emulator, _, text: emulator.notices.notify_rxvt(text),
    1337: lambda emulator, _, text: emulator.window.set_iterm(text),
    7501: lambda emulator, _, text: emulator.report_status(text),
}


def _run_all(emulator: Emulator, *tokens: str) -> None:
    for token in tokens:
        handler, arguments = COMMANDS[token]
        if handler:
            handler(emulator, *arguments)
        else:
            emulator.pen = emulator.pen & arguments[0] | arguments[1]
        emulator.joinable = False


def _compile(token: str) -> Command:
    if token in _FIXED or token[0] != "\x1b":
        return _FIXED.get(token, _NOTHING)
    if csi := parse_csi(token):
        name, parameters = csi
        if name == "m":
            return None, parse_sgr(parameters)
        handler, count = _CSI.get(name, (_ignore, 0))
        values = [parameter[0] for parameter in parameters]
        return handler, tuple(values if count == _ALL else [*values, 0][:count])
    if (osc := parse_osc(token)) and osc[0] in OSC:
        return OSC[osc[0]], osc
    controls, sequence = split_controls(token)
    return (_run_all, (*controls, sequence)) if controls else _NOTHING


class _Commands(dict[str, Command]):
    """Programs repeat a few sequences endlessly, so each is parsed once, for all terminals."""

    def __missing__(self, token: str) -> Command:
        command = _compile(token)
        if len(token) <= MAX_CACHED_LENGTH:
            if len(self) >= MAX_CACHED:
                self.clear()
            self[token] = command
        return command


COMMANDS = _Commands()
