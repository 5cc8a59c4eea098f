"""A reply in its two forms, and cutting both to one bound."""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate, takewhile
from typing import Any, NamedTuple

Result = dict[str, Any]

_LEAST_ROOM = 100  # so that a handle or a time is never cut
_MOST_FIELDS = 64  # an object with more is no struct but a table, such as an environment
_HEAD_SHARE = 1 / 3  # the end of an output usually matters more


class Reply(NamedTuple):
    result: Result  # as on the wire
    words: Callable[[Result], Iterable[str]]  # its lines of text
    advice: tuple[str, ...] = ()

    def advising(self, *advice: str) -> "Reply":
        return self._replace(advice=(*self.advice, *advice))

    @property
    def text(self) -> str:
        warnings = [f"Warning: {warning}" for warning in self.result.get("warnings", ())]
        return "\n".join([*self.words(self.result), *warnings, *self.advice])

    @property
    def structured(self) -> Result:
        """With the advice, because Claude Code and Codex show their model this form in place of the text."""
        return self.result | {"advice": list(self.advice)} if self.advice else self.result

    @property
    def size(self) -> int:
        return max(len(self.text), _size(self.structured))


def fit(reply: Reply, limit: int, *the_rest: str) -> Reply:
    """Cut the middle out of whatever is too long. `the_rest` says how to get what is left out."""
    if reply.size <= limit:
        return reply

    def within(room: int) -> Reply:
        return reply._replace(result=_cut(reply.result, room) | {"truncated": True}).advising(*the_rest)

    return within(most(within, range(_LEAST_ROOM, limit), limit))


def most(make: Callable[[int], Reply], amounts: range, limit: int) -> int:
    """The largest amount whose reply fits, else the smallest."""
    return amounts[max(bisect_right(amounts, limit, key=lambda amount: make(amount).size) - 1, 0)]


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def _cut(value: Any, room: int) -> Any:
    """Bring each text and each list in `value` down to about `room` characters."""
    if isinstance(value, str):
        return _cut_text(value, room)
    if isinstance(value, list):
        return _cut_list(value, room)
    if isinstance(value, dict) and len(value) > _MOST_FIELDS:
        return dict(_cut_list([[key, item] for key, item in value.items()], room))
    if isinstance(value, dict):
        return {key: _cut(item, room) for key, item in value.items()}
    return value


def _cut_text(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    head = text[: int(room * _HEAD_SHARE)]
    tail = text[len(head) - room :]
    # Half a line could pass for a whole one, such as `12` for `1234`.
    if (end := head.rfind("\n") + 1) > len(head) // 2:
        head = head[:end]
    if 0 <= (start := tail.find("\n")) < len(tail) // 2:
        tail = tail[start:]
    return f"{head}[... {len(text) - len(head) - len(tail):,} characters left out ...]{tail}"


def _cut_list(items: list[Any], room: int) -> list[Any]:
    item_room = max(room // min(len(items) or 1, 4), _LEAST_ROOM)

    def fitting(some: Iterable[Any], space: float) -> int:
        sizes = accumulate(_size(_cut(item, item_room)) + len(", ") for item in some)
        return sum(1 for _ in takewhile(lambda size: size <= space, sizes))

    if fitting(items, room) == len(items):
        return [_cut(item, room) for item in items]
    head = max(fitting(items, room * _HEAD_SHARE), 1)
    tail = max(fitting(reversed(items), room * (1 - _HEAD_SHARE)), 1)
    if (missing := len(items) - head - tail) <= 0:
        return [_cut(item, item_room) for item in items]
    gap = [f"[... {missing:,} lines left out ...]"] if isinstance(items[0], str) else []
    return [_cut(item, item_room) for item in (*items[:head], *gap, *items[-tail:])]
