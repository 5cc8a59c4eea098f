"""What a caller is told about an exception that no handler expected."""

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.descriptors import exhaustion_error, is_exhaustion
from orca_daemon.protocol.local.installation import check_installation


def outside_cause(error: Exception) -> OrcaError | None:
    """The refusal for an accident that can strike any call; None if the fault is the daemon's own."""
    if is_exhaustion(error):
        return exhaustion_error()
    if isinstance(error, ImportError | FileNotFoundError):
        try:
            check_installation()
        except OrcaError as missing:
            return missing
    return None
