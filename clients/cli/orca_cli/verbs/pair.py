"""`orca pair`."""

import sys

from orca_cli import console, output
from orca_cli.context import Context
from orca_cli.flags import Flag, choice, verb
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.wire import USUAL_LISTENER

_MARGIN = 4  # modules; the standard's quiet zone
# (upper is light, lower is light) -> cell. Ink stands for light, which suits a dark theme with no colour.
_CELLS = {(True, True): "█", (True, False): "▀", (False, True): "▄", (False, False): " "}
_WHITE_ON_BLACK = "\x1b[38;5;231;48;5;16m{}\x1b[m"
_OFFER = f"""\
No other device can reach this daemon yet. It can listen on {USUAL_LISTENER}, from now on and after restarts.
Anyone on any network that this machine joins can then connect to that port, over TLS, and load the sign-in
page. Only a device that you pair gets further, and one with the control scope has a shell here, as you.
Turn it on? [y/N] """
_UNPAIRS = (
    "With a new certificate, every computer that has this host as an environment must pair again, and every "
    "phone must accept or trust it again."
)


def _agrees(context: Context, question: str) -> bool:
    if context.as_json or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _draw(modules: list[str]) -> list[str]:
    width = len(modules) + 2 * _MARGIN
    rows = [row.center(width, "0") for row in [""] * _MARGIN + modules + [""] * (_MARGIN + 1)]
    return [
        "".join(_CELLS[upper == "0", lower == "0"] for upper, lower in zip(*rows[top : top + 2], strict=True))
        for top in range(0, width, 2)
    ]


def _how_to_trust(authority: dict[str, str]) -> list[str]:
    return [
        "",
        f"On an iPhone, first open {output.one_line(authority['url'])} in Safari. Install it in Settings,",
        "and turn it on under General > About > Certificate Trust Settings. Check that its SHA-256 is",
        f"  {output.one_line(authority['sha256'])}",
    ]


@verb(
    "Print a one-time code, link and QR code that pair a phone or another machine.",
    choice("scope", ("view", "control"), "What the device may do. Default: control."),
    Flag("name", "NAME", "What `orca device list` will call the device."),
    Flag("listen", None, f"If no device can reach the daemon, set server.listen to {USUAL_LISTENER} first."),
    Flag("new-certificate", None, "Replace the daemon's certificate first. That unpairs other computers."),
    Flag("force", None, "With --new-certificate: do not ask."),
    examples=["orca pair", "orca pair --scope view --name tablet", "orca pair --listen"],
)
def pair(context: Context) -> None:
    agreed = context.params.pop("listen", False)
    forced = context.params.pop("force", False)
    if context.params.pop("newCertificate", False):
        if not (forced or _agrees(context, f"{_UNPAIRS}\nReplace it? [y/N] ")):
            raise OrcaError("invalid_argument", f"{_UNPAIRS} Nothing was changed. To go ahead, add --force.")
        context.call("certificate.renew", {})
    try:
        result = context.call("pairing.create")
    except OrcaError as error:
        if error.data.get("reason") != "not_listening" or not (agreed or _agrees(context, _OFFER)):
            raise
        context.call("settings.set", {"key": "server.listen", "value": USUAL_LISTENER})
        context.note("Listening from now on. `orca settings set server.listen --unset` turns it off.")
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
            *(_how_to_trust(result["authority"]) if result.get("authority") else []),
        ],
    )
