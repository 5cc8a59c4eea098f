"""An agent's answer to a prompt: its own words where a hook gave them, else the text that it drew."""

import difflib
from typing import NamedTuple

from orca_daemon.concurrency import Share
from orca_daemon.protocol.programs import MAX_ANSWER_LENGTH
from orca_daemon.screen import Screen
from orca_daemon.terminals.output.output import Output
from orca_daemon.terminals.program.tracker import Tracker

HOOK_SECONDS = 10.0  # a hook may run after the agent has shown that it is done
_MAX_LINES = 100_000


class Answer(NamedTuple):
    text: str
    source: str
    truncated: bool


class Before(NamedTuple):
    """The screen just before a prompt was typed."""

    first_line: int
    lines: list[str]
    next_cursor: int

    @classmethod
    def of(cls, screen: Screen) -> "Before":
        lines = screen.visible_lines()
        return cls(lines[0][0], [text for _, text in lines], screen.read(None, 0).next_cursor)


async def reported_answer(tracker: Tracker, output: Output, deadline: float, *, hooks: bool) -> Answer | None:
    """With `hooks`, wait a little for the answer of a turn that has just ended."""
    if not (stay := tracker.stay):
        return None
    standing, entries = stay.standing, stay.standing.entries
    deadline = min(deadline, standing.entered_time + HOOK_SECONDS)
    while hooks and standing.reports.answer is None:
        if not (standing.winner.state == "done" if tracker.fetching is None else tracker.fetching):
            break
        if tracker.standing is not standing or standing.entries != entries or standing.submitted_at:
            break
        if not await output.changes.wait_before(deadline):
            break
    answer = standing.reports.answer
    return None if answer is None else Answer(answer, "report", standing.reports.answer_cut)


async def drawn_answer(output: Output, share: Share, before: Before) -> Answer:
    history = (
        None if output.screen.is_put_away else max(output.screen.live.cursor_line - before.first_line, 0)
    )
    return await output.screen.inspect(share, lambda screen: drawn_since(before, screen), history)


def drawn_since(before: Before, screen: Screen) -> Answer:
    visible = screen.visible_lines()
    if screen.alternate:
        # Nothing tells what a full-screen program has scrolled out of its window, so the answer may be cut.
        now = [text for _, text in visible]
        changes = difflib.SequenceMatcher(None, before.lines, now, autojunk=False).get_opcodes()
        lines = [line for kind, _, _, start, end in changes if kind != "equal" for line in now[start:end]]
        return _answer(lines, truncated=True)
    last = max((number for number, text in visible if text), default=before.first_line)
    wanted = max(last - before.first_line + 1, len(visible) if last < before.first_line else 0)
    lines = screen.read(None, min(wanted, _MAX_LINES)).lines
    truncated = len(lines) < wanted or screen.read(before.next_cursor, 0).truncated
    # What stood above the prompt is still there, and so is the frame of the prompt box below it.
    earlier = "\n".join(before.lines).rstrip("\n").split("\n")
    start = _common_length(earlier, lines)
    end = len(lines) - _common_length(earlier[start:][::-1], lines[start:][::-1])
    return _answer(lines[start:end], truncated=truncated)


def _common_length(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _answer(lines: list[str], *, truncated: bool) -> Answer:
    text = "\n".join(lines).strip("\n")
    return Answer(text[-MAX_ANSWER_LENGTH:], "screen", truncated or len(text) > MAX_ANSWER_LENGTH)
