"""`orca pair`."""

import sys

from orca_cli import console, output
from orca_cli.context import Context
from orca_cli.flags import choice, verb

_MARGIN = 4  # modules; the standard's quiet zone
# (upper is light, lower is light) -> cell. Ink stands for light, which suits a dark theme with no colour.
_CELLS = {(True, True): "█", (True, False): "▀", (False, True): "▄", (False, False): " "}
_WHITE_ON_BLACK = "\x1b[38;5;231;48;5;16m{}\x1b[m"


def _draw(modules: list[str]) -> list[str]:
    width = len(modules) + 2 * _MARGIN
    rows = [row.center(width, "0") for row in [""] * _MARGIN + modules + [""] * (_MARGIN + 1)]
    return [
        "".join(_CELLS[upper == "0", lower == "0"] for upper, lower in zip(*rows[top : top + 2], strict=True))
        for top in range(0, width, 2)
    ]


@verb(
    "Print a one-time code, link and QR code that pair a phone or another machine.",
    choice("scope", ("view", "control"), "What the device may do. Default: control."),
    examples=["orca pair", "orca pair --scope view"],
)
def pair(context: Context) -> None:
    result = context.call("pairing.create")
    if not context.as_json:
        style = _WHITE_ON_BLACK if sys.stdout.isatty() else "{}"
        with console.escapes_enabled():
            output.write("".join(style.format(line) + "\n" for line in _draw(result["qr"])).encode())
    code = output.one_line(result["code"])
    context.show(
        result,
        lambda: [
            *output.details({"Link": result["url"], "Code": code}),
            "",
            "On a phone, scan the QR code or open the link. On a computer, run",
            "  orca environment add --name NAME --pairing-code CODE",
            f"It works once, until {output.local_time(result['expiresAt'])}.",
        ],
    )
