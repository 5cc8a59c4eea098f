"""Answers to a program's queries. They claim only what both this screen and the UI's xterm.js can do."""

from pyte.modes import DECOM

from orca_daemon.protocol.versions import VERSION
from orca_daemon.protocol.wire import CELL_HEIGHT, CELL_WIDTH
from orca_daemon.screen import palette
from orca_daemon.screen.engine import modes
from orca_daemon.screen.engine.emulator import Emulator
from orca_daemon.screen.syntax import parse_csi, parse_osc

_DEVICE_ATTRIBUTES = "\x1b[?1;2c"
_PROGRAM_STATUS = "\x1b]7501;?:states=idle,working,done,blocked,error:kinds=permission,question,auth"

# (name, first parameter) -> template
_REPORTS = {
    ("c", 0): _DEVICE_ATTRIBUTES,
    (">c", 0): "\x1b[>0;276;0c",
    (">q", 0): f"\x1bP>|orca-daemon({VERSION})\x1b\\",
    ("n", 5): "\x1b[0n",
    ("n", 6): "\x1b[{row};{column}R",
    ("?n", 6): "\x1b[?{row};{column}R",
    ("?u", 0): "\x1b[?{keyboard}u",  # the daemon encodes named keys for all five flags
    ("t", 14): "\x1b[4;{height};{width}t",
    ("t", 15): "\x1b[5;{height};{width}t",
    ("t", 16): f"\x1b[6;{CELL_HEIGHT};{CELL_WIDTH}t",
    ("t", 18): "\x1b[8;{rows};{columns}t",
    ("t", 19): "\x1b[9;{rows};{columns}t",
}
_UNKNOWN, _SET, _RESET = 0, 1, 2


def answer(emulator: Emulator, query: str) -> str:
    if query == "\x1bZ":
        return _DEVICE_ATTRIBUTES
    osc, end = parse_osc(query), "\a" if query.endswith("\a") else "\x1b\\"
    if osc == (7501, "?"):
        return _PROGRAM_STATUS + end
    if osc and osc[0] in (4, 10, 11, 12):
        asked = [slot for slot, colour in palette.assignments(*osc) if colour == "?"]
        return "".join(emulator.palette.describe(slot) + end for slot in asked)
    if not (csi := parse_csi(query)):
        return ""
    name, number = csi[0], csi[1][0][0]
    if name in ("$p", "?$p"):
        return f"\x1b[{name[:-2]}{number};{_mode_state(emulator, number, name == '?$p')}$y"
    return _REPORTS.get((name, number), "").format(
        row=max(emulator.cursor.y - (emulator.page.top if DECOM in emulator.mode else 0), 0) + 1,
        column=min(emulator.cursor.x + 1, emulator.columns),
        keyboard=emulator.keyboard_flags,
        rows=emulator.lines,
        columns=emulator.columns,
        height=emulator.lines * CELL_HEIGHT,
        width=emulator.columns * CELL_WIDTH,
    )


def _mode_state(emulator: Emulator, number: int, private: bool) -> int:
    mode = modes.private(number) if private else number
    if private and mode in modes.ALTERNATE_SCREENS:
        return _SET if emulator.page is emulator.alternate else _RESET
    if mode not in (modes.KNOWN if private else modes.ANSI):
        return _UNKNOWN
    return _SET if mode in emulator.mode else _RESET
