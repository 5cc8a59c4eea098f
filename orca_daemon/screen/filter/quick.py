"""The output filter's quick pass, which skips text and the common sequences that are complete and harmless.

A harmless sequence is neither a query nor a prompt mark. To stop too early costs only time, because `Scan`
then takes a closer look. So this and its compiled twin, _quick.pyx, need not stop at the same byte.
"""

import contextlib
import re

from orca_daemon.screen import extensions

C1_LEAD = b"\xc2"  # the first byte of every C1 control

_OTHER_ESCAPE = rb"""\x1b(?!
    \[ [0->]*+ [@-bd-mopr-su-wy-~]   # any CSI but those that end in c, n, q, t or x
  | \[ \? [0-;]*+ [hl]               # private modes
  | [()] [0B]                        # character sets
  | [78=>DEM\\]
  | \] (?: [0-27-9] ; | 7501 ; [a-z] )  # titles, folders, links and progress; status reports
    [ -\xc1\xc3-\xff]*+ (?: \x07 | \x1b\\ )
)"""
# A pattern that starts with one fixed byte is found several times faster, so the second is used only at need.
_STOP = re.compile(_OTHER_ESCAPE, re.VERBOSE)
_STOP_WITH_C1 = re.compile(_OTHER_ESCAPE + rb"| \xc2(?![\xa0-\xbf])", re.VERBOSE)


def skip_harmless_in_python(data: bytes, start: int) -> int:
    """Return where the harmless output that begins at `start` ends, which is never inside a sequence."""
    match = (_STOP if data.find(C1_LEAD, start) < 0 else _STOP_WITH_C1).search(data, start)
    return match.start() if match else len(data)


skip_harmless = skip_harmless_in_python
if extensions.WANTED:
    with contextlib.suppress(ImportError):
        from orca_daemon.screen.filter import _quick

        skip_harmless = _quick.skip_harmless
