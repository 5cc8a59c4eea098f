"""Mistakes on the command line."""

from orca_daemon.protocol.errors import OrcaError


class UsageError(OrcaError):
    def __init__(self, message: str) -> None:
        super().__init__("invalid_argument", message)


def suggestion(word: str, known: tuple[str, ...] | list[str]) -> str:
    from difflib import get_close_matches

    return "".join(f" Did you mean {match}?" for match in get_close_matches(word, known, 1, 0.7))
