"""Text from standard input."""

import sys

from orca_daemon.protocol.errors import OrcaError


def is_redirected() -> bool:
    return sys.stdin is not None and not sys.stdin.isatty()


def read(limit: int) -> bytes:
    """Read to the end, or one byte past `limit`, so that endless input is refused and not hoarded."""
    return sys.stdin.buffer.read(limit + 1) if sys.stdin else b""


def decode(data: bytes, limit: int, limit_name: str) -> str:
    if len(data) > limit:
        raise OrcaError(
            "limit_exceeded", f"Standard input is past {limit_name} of {limit:,} bytes. Nothing was sent."
        )
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise OrcaError(
            "invalid_argument", f"Standard input is not UTF-8 at byte {error.start}. Nothing was sent."
        ) from None
