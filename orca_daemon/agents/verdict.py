"""What a profile's rules make of a screen."""

import re
import time
from string import Template
from typing import Any, NamedTuple

from orca_daemon.agents.profile import Profile, Reason, Rule, State
from orca_daemon.agents.view import Texts, View

# Of processor time for one look. The built-in profiles need a five-hundredth of it.
_BUDGET_SECONDS = 0.02
_UNCOUNTED_SECONDS = 0.001  # asking for processor time is a system call, which costs as much as a rule

_FRAME = re.compile(r"[\s\u2500-\u259f]+")  # white space, and the lines and blocks that boxes are drawn with


class Verdict(NamedTuple):
    state: State  # never `unknown`
    reason: Reason | None
    message: str | None
    rule: str
    draft: bool  # the prompt box holds text
    queued: bool = False  # as in the rule


class _Budget:
    """The longest step is free, because it may have been a garbage collection and no fault of a pattern."""

    def __init__(self) -> None:
        self._free_until = time.perf_counter() + _UNCOUNTED_SECONDS
        self._began = self._last = self._longest = 0.0

    def is_spent(self) -> bool:
        if time.perf_counter() < self._free_until:
            return False
        now = time.thread_time()
        if not self._began:
            self._began = self._last = now
        self._longest, self._last = max(self._longest, now - self._last), now
        return now - self._began - self._longest > _BUDGET_SECONDS


def judge(profile: Profile, view: View) -> Verdict | None:
    """Follow the first rule that applies. None if there is none, it says `unknown`, or time runs out."""
    texts, budget = Texts(view), _Budget()
    for rule in profile.rules:
        if rule.at_start and view.started:
            continue
        matches = []
        for place, pattern in rule.patterns:
            if budget.is_spent():
                return None
            if not (match := pattern.search(texts[place, rule.unwrap])):
                break
            matches.append(match)
        else:
            return None if rule.state == "unknown" else _verdict(rule, matches)
    return None


def _verdict(rule: Rule, matches: list[Any]) -> Verdict:
    groups: dict[str, str] = {}  # several patterns may each catch a piece of one group, as of `draft`
    for match in matches:
        for name, number in match.re.groupindex.items():
            piece = (match[number] or b"").decode(errors="replace")
            groups[name.decode()] = groups.get(name.decode(), "") + piece
    message = rule.message and _FRAME.sub(" ", Template(rule.message).substitute(groups)).strip()
    draft = bool(_FRAME.sub("", groups.get("draft", "")))
    return Verdict(rule.state, rule.reason, message or None, rule.name, draft, rule.queued)
