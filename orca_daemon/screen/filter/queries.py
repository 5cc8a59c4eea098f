"""Which sequences make a terminal talk back. All are judged in normalized, seven-bit form."""

import re
from collections.abc import Container

from orca_daemon.screen import palette
from orca_daemon.screen.syntax import parse_csi, parse_osc

_ANY = range(2**31)

# CSI name -> the first parameters that make it a query
_CSI: dict[str, Container[int]] = {
    **dict.fromkeys(("c", ">c", "=c"), _ANY),  # device attributes
    **dict.fromkeys(("n", "?n"), _ANY),  # status, cursor position, colour scheme
    **dict.fromkeys(("$p", "?$p"), _ANY),  # DECRQM
    ">q": _ANY,  # XTVERSION
    "?u": _ANY,  # kitty keyboard flags
    "?m": _ANY,  # XTQMODKEYS
    "?g": _ANY,  # XTQFMTKEYS
    "?S": _ANY,  # XTSMGRAPHICS, which replies even to a change
    "t": (11, 13, 14, 15, 16, 18, 19, 20, 21),  # window reports
    "x": (0, 1),  # DECREQTPARM
    "$w": _ANY,  # DECRQPSR
    "$u": _ANY,  # DECRQTSR
    "&u": _ANY,  # DECRQUPSS
    '"v': _ANY,  # DECRQDE
    "*y": _ANY,  # DECRQCRA
    "'|": _ANY,  # DECRQLP
    "#R": _ANY,  # XTREPORTCOLORS
    "#|": _ANY,  # XTREPORTSGR
}

# Colours, pointer shape, font and clipboard, in which a "?" takes the place of a value.
_ASKABLE = "4|5|1[0-9]|21|22|50|52"
_OSC = re.compile(
    rf"""(?:{_ASKABLE});(?:.*[;=])?\?
       | 6[0-2](?:;|$)
       | 99;(?:[^;]*:)?p=(?:\?|alive)
       | 133;\?
       | 1337;(?:Report(?:CellSize|Variable)|Capabilities)
       | 7501;\?
       | 5522;(?:[^;]*:)?type=read""",
    re.VERBOSE,
)
# DECRQSS, XTGETTCAP and XTGETXRES; then kitty's graphics query.
_STRING = re.compile(r"\x1bP[0-;]*(?:\$q|\+[qQ])|\x1b_G(?:[^;]*,)?a=q")

_UNDECIDED = re.compile(
    rf"""\x1b(?:
        \[.* | P[ -?]* | _(?:G[^;]*)?
      | \](?:[0-9]* | 0*(?:52;[^;]*;? | (?!52)(?:{_ASKABLE}|133);.* | (?:99|5522);[^;]* | 1337;[A-Za-z]*
                       | 7501;(?:\?.*)?))
    )?""",
    re.VERBOSE,
)


def is_query(sequence: str) -> bool:
    if csi := parse_csi(sequence):
        return csi[1][0][0] in _CSI.get(csi[0], ())
    if osc := parse_osc(sequence):
        return _OSC.match("{};{}".format(*osc)) is not None
    return sequence == "\x1bZ" or _STRING.match(sequence) is not None


def may_matter(unfinished: str) -> bool:
    """Whether it could still turn out to be a query or a prompt mark."""
    return _UNDECIDED.fullmatch(unfinished) is not None or is_query(unfinished)


def settings_in(query: str) -> str:
    """One OSC can both set colours and ask for others. Return sequences that only set them."""
    osc = parse_osc(query)
    if not osc or osc[0] not in (4, 10, 11, 12):
        return ""
    pairs = palette.assignments(*osc)
    return "".join(f"\x1b]{palette.address(slot)};{colour}\a" for slot, colour in pairs if "?" not in colour)
