"""Opening a secret link in a browser. Every user can read a command line, so the link must not be on one."""

import html
import http.server
import os
import secrets
import sys
import threading
import webbrowser
from pathlib import Path

from orca_daemon.calling.threads import start_thread
from orca_daemon.protocol.local.files import write_private
from orca_daemon.protocol.local.home import Home

_BROWSER_SECONDS = 30
_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0;url={url}">
<title>Orca</title>
<a href="{url}">Open Orca</a>
"""


def open_privately(url: str, home: Home) -> bool:
    """Return whether a browser was started."""
    # Without a desktop, `webbrowser` would start a text browser, which cannot run the UI.
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        return False
    # A snap or a Flatpak cannot read a file in the home. In WSL the browser is no process of this user's.
    if sys.platform == "linux" and "WSL_DISTRO_NAME" not in os.environ:
        return _open_through_redirect(url)
    page = home.path("open-ui.html")
    write_private(page, _PAGE.format(url=html.escape(url)).encode(), sync=False)
    return webbrowser.open(Path(page).as_uri())


def _open_through_redirect(url: str) -> bool:
    """Serve one redirect on the loopback interface, to this user alone."""
    path, used, sent = f"/{secrets.token_urlsafe()}", threading.Event(), threading.Event()

    class Redirect(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if used.is_set() or self.path != path or not _is_ours(self.client_address[1], server.server_port):
                self.send_error(403, explain="Open the link that `orca ui` printed")
                return
            used.set()
            self.send_response(303)
            self.send_header("Location", url)
            self.end_headers()
            sent.set()

        def log_message(self, *_: object) -> None:
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Redirect) as server:
        start_thread(lambda: server.serve_forever(0.05))
        opened = webbrowser.open(f"http://127.0.0.1:{server.server_port}{path}")
        if opened:
            sent.wait(_BROWSER_SECONDS)
        server.shutdown()
    return opened


def _is_ours(port: int, server_port: int) -> bool:
    """Whether this user owns the socket that is connected from `port`. Linux lists that for every socket."""
    loopback = f"{int.from_bytes(bytes([127, 0, 0, 1]), sys.byteorder):08X}"
    wanted = [f"{loopback}:{port:04X}", f"{loopback}:{server_port:04X}", "01"]  # the last is ESTABLISHED
    rows = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
    return sys.platform == "linux" and any(row[1:4] == wanted and int(row[7]) == os.getuid() for row in rows)
