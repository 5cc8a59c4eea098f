"""Transport details that both ends must agree on."""

import struct

DEFAULT_PORT = 6768

MAX_MESSAGE_BYTES = 4 * 1024 * 1024
MAX_BATCH_CALLS = 256
AUTHORITY_PATH = "/authority.crt"
USUAL_LISTENER = "0.0.0.0:6769"  # what `server.listen` is set to when the owner just says yes
MAX_COLS = 1000
MAX_ROWS = 500

# A browser offers both subprotocols; the daemon selects the first and never echoes the second.
SUBPROTOCOL = "orca.v1"
TOKEN_SUBPROTOCOL_PREFIX = "orca.token."

CLOSE_RESTARTING = 1012
CLOSE_REVOKED = 4001
CLOSE_NO_HEARTBEAT = 4002

OUTPUT_HEADER = struct.Struct(">IQ")  # subscription, offset
INPUT_HEADER = struct.Struct(">I")  # subscription

# There is no font here. Programs ask for pixels mostly to learn a cell's shape.
CELL_WIDTH, CELL_HEIGHT = 9, 18
