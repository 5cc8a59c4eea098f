"""What a host says about itself in `status.get`."""

VERSION = "0.1.0"
PROTOCOL_VERSION = 1

SHELL_SELECTION = "terminal.create-shell-selection.v1"

CAPABILITIES = (
    SHELL_SELECTION,
    "terminal.binary-stream.v1",
    "terminal.run.v1",
    "terminal.viewport.v1",
    "device.pairing.v1",
    "environment.relay.v1",
    "daemon.self-repair.v1",
    "status.screen-engine.v1",
)
