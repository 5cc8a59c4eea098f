"""`orca ui`."""

import html
import os
import sys
import webbrowser
from pathlib import Path

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_daemon.calling.create import with_caller
from orca_daemon.protocol.local.files import write_private

_REDIRECT = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0;url={url}">
<title>Orca</title>
<a href="{url}">Open Orca</a>
"""


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser, which cannot run the UI."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


@verb(
    "Open the web UI in a browser, signed in.",
    Flag("no-browser", None, "Only print the link. --json opens no browser either."),
    examples=["orca ui", "orca ui --no-browser"],
)
def ui(context: Context) -> None:
    result = context.call("ui.link", with_caller({}, context.local_status()))
    url = result["url"]
    context.show(result, lambda: [output.one_line(url)])
    if context.as_json:
        return
    opened = False
    if "noBrowser" not in context.params and _has_desktop() and url.startswith(("http://", "https://")):
        # Every user can read a browser's command line, so it gets a private file that leads to the link.
        page = context.home.path("open-ui.html")
        write_private(page, _REDIRECT.format(url=html.escape(url)).encode(), sync=False)
        opened = webbrowser.open(Path(page).as_uri())
    advice = "If the UI did not open, use" if opened else "Open"
    context.note(f"{advice} that link. It works once, until {output.local_time(result['expiresAt'])}.")
