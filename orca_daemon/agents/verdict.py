"""What a profile's rules make of a screen."""

import re
from collections.abc import Sequence
from string import Template
from typing import Any, NamedTuple

from wcwidth import wcwidth

from orca_daemon.agents.profile import Profile, Reason, Rule, State

_FRAME = re.compile(r"[\s\u2500-\u259f]+")  # white space, and the lines and blocks that boxes are drawn with


class View(NamedTuple):
    title: str | None
    rows: Sequence[str]  # the visible ones, without spaces at their ends
    cursor: tuple[int, int]  # column and row, from 0
    cols: int
    alternate: bool


class Verdict(NamedTuple):
    state: State  # never `unknown`
    reason: Reason | None
    message: str | None
    rule: str
    draft: bool  # the prompt box holds text


def judge(profile: Profile, view: View) -> Verdict | None:
    """Follow the first rule that applies. None if there is none, or if it says `unknown`."""
    texts = _Texts(view)
    for rule in profile.rules:
        matches = []
        for place, pattern in rule.patterns:
            if not (match := pattern.search(texts[place])):
                break
            matches.append(match)
        else:
            if rule.state == "unknown":
                return None
            return Verdict(rule.state, rule.reason, _message(rule, matches), rule.name, rule.draft)
    return None


class _Texts(dict[str, bytes]):
    """The text of each place, made when a rule first asks for it."""

    def __init__(self, view: View) -> None:
        self._view = view

    def __missing__(self, place: str) -> bytes:
        title, rows, (column, row), *_ = self._view
        if place == "title":
            text = title or ""
        elif place == "before_cursor":
            text = "\n".join([*rows[:row], _split(rows[row], column)[0]])
        elif place == "after_cursor":
            text = "\n".join([_split(rows[row], column)[1], *rows[row + 1 :]]).rstrip("\n")
        else:
            text = "\n".join(rows).rstrip("\n")
        self[place] = text.encode(errors="replace")
        return self[place]


def _split(row: str, column: int) -> tuple[str, str]:
    for index, character in enumerate(row):
        width = max(wcwidth(character), 0)
        if column < width:
            return row[:index], row[index:]
        column -= width
    return row + " " * column, ""


def _message(rule: Rule, matches: list[Any]) -> str | None:
    if rule.message is None:
        return None
    groups = {
        name.decode(): (match[number] or b"").decode(errors="replace")
        for match in matches
        for name, number in match.re.groupindex.items()
    }
    return _FRAME.sub(" ", Template(rule.message).substitute(groups)).strip() or None
