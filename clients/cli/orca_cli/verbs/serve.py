"""`orca serve`, and all else for which the CLI loads the daemon's own code."""

import contextlib

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, port_number, verb
from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.wire import DEFAULT_PORT

LISTENER_FLAGS = (
    Flag("port", "PORT", f"The port on 127.0.0.1; 0 picks a free one. Default: {DEFAULT_PORT}.", port_number),
    Flag("listen", "HOST:PORT", "Also listen here, with TLS, for paired devices."),
    Flag("pairing-address", "ADDRESS", "The address that paired devices should use."),
)


@verb(
    "Run the daemon in the foreground.",
    *LISTENER_FLAGS,
    examples=["orca serve", "orca serve --listen 0.0.0.0:6769 --pairing-address desk.example.net"],
)
def serve(context: Context) -> None:
    from orca_daemon.server import daemon

    def announce(ready: dict[str, object]) -> None:
        # Whoever started the daemon may be gone by now, or its disk full, which is no reason to stop.
        with contextlib.suppress(output.ReaderGoneError, output.UnwritableError):
            if context.as_json:
                output.print_json(ready)
            else:
                remote = f" and, for paired devices, {ready['remoteUrl']}" if "remoteUrl" in ready else ""
                output.print_lines([f"Listening on {ready['url']}{remote}. Log: {context.home.log_file}"])

    context.insist_on_this_machine()
    daemon.serve(
        port=context.params.get("port", DEFAULT_PORT),
        listen=context.params.get("listen"),
        pairing_address=context.params.get("pairingAddress"),
        on_ready=announce,
    )


def close_kept_terminals(home: Home) -> int:
    from orca_daemon.server import daemon

    return daemon.close_kept_terminals(home)
