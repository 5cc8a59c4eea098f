"""Write orca_daemon/screen/engine/width_table.py from the widths that the UI gives every code point.

Run `npm ci` in tests/screen first.
"""

import itertools
import subprocess
import textwrap
from pathlib import Path

ROOT = Path(__file__).parent.parent
MEASURE = """
const { widths } = require("./widths.js");
console.log(Array.from({ length: 0x110000 }, (_, code) => widths.wcwidth(code)).join(""));
"""


def measure() -> str:
    """Return one digit per code point."""
    return subprocess.check_output(["node", "-e", MEASURE], cwd=ROOT / "tests/screen", text=True).strip()


def ranges(widths: str, wanted: str) -> str:
    found = []
    first = 0
    for width, run in itertools.groupby(widths):
        after = first + len(list(run))
        if width == wanted and first >= 0xA0:
            found.append(f"{first:x}-{after - 1:x}")
        first = after
    return textwrap.fill(" ".join(found), 110, break_on_hyphens=False)


if __name__ == "__main__":
    widths = measure()
    (ROOT / "orca_daemon/screen/engine/width_table.py").write_text(
        '"""Code points that are not one cell wide. Written by scripts/measure_widths.py."""\n\n'
        f'ZERO = """\n{ranges(widths, "0")}\n"""\n\nDOUBLE = """\n{ranges(widths, "2")}\n"""\n'
    )
