"""Mistakes on the command line, and what was probably meant. A guess is only ever shown, never acted on."""

from __future__ import annotations

from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_ALIKE = 0.7
_COMPARED_CHARACTERS = 80


class UsageError(OrcaError):
    def __init__(self, message: str) -> None:
        super().__init__("invalid_argument", message)


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that is most like this one, if any is like it at all. The first wins a tie."""
    from difflib import SequenceMatcher

    def plain(text: str) -> str:
        return text[:_COMPARED_CHARACTERS].casefold().strip().replace("-", "").replace("_", "")

    typed = plain(word)

    def likeness(candidate: str) -> float:
        meant = plain(candidate)
        ratio = SequenceMatcher(None, typed, meant).ratio()
        # A word that was cut short, or a short one with a slip in it, has a low ratio but is plain enough.
        cut_short = len(typed) > 1 and meant.startswith(typed)
        slips = sum(a != b for a, b in zip(typed, meant, strict=False)) if len(typed) == len(meant) else 9
        slipped = (slips == 1 and len(typed) > 2) or (slips == 2 and sorted(typed) == sorted(meant))
        return max(ratio, _ALIKE + ratio / 10) if cut_short or slipped else ratio

    best = max(known, key=likeness, default=None)
    return best if typed and best is not None and likeness(best) >= _ALIKE else None


def suggestion(word: str, known: Iterable[str]) -> str:
    match = nearest(word, known)
    return f" Did you mean {match}?" if match else ""
