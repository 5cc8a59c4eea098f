"""Line numbers for a transcript whose last lines can be withdrawn, because a program drew others over them.

A line's position is its place in the transcript, and is used again after a withdrawal. Its number, which is
what a reader's cursor holds, is not. So a cursor also says when its reader last looked, and what it saw then.
"""

import itertools
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from operator import itemgetter
from typing import Annotated

import msgspec

MAX_RECENT = 32
MAX_RECENT_LENGTH = 32_768  # of the lines of one withdrawal

_WORD = re.compile(r"\w")

Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]


class Withdrawal(msgspec.Struct, array_like=True, gc=False):
    number: Count  # it uses one up, so that a cursor from before it differs from one from after it
    position: Count
    lines: list[str]


class Revisions(msgspec.Struct):
    # From each of these positions on, a line's number is greater than its position by this much.
    steps: list[tuple[Count, Count]] = msgspec.field(default_factory=list)
    recent: Annotated[list[Withdrawal], msgspec.Meta(max_length=MAX_RECENT)] = msgspec.field(
        default_factory=list
    )

    def copy(self) -> "Revisions":
        return Revisions(self.steps.copy(), self.recent.copy())

    def withdraw(self, position: int, lines: list[str], oldest: int) -> None:
        """`lines` were the last ones, from `position` on. Those before the position `oldest` are gone."""
        steps = self.steps
        number = position + len(lines) + (steps[-1][1] if steps else 0)
        while steps and steps[-1][0] >= position:
            steps.pop()
        steps.append((position, number + 1 - position))
        while len(steps) > 1 and steps[1][0] < oldest:
            del steps[0]
        if sum(map(len, lines)) > MAX_RECENT_LENGTH:
            lines = [""] * len(lines)
        self.recent.append(Withdrawal(number, position, lines))
        del self.recent[:-MAX_RECENT]

    def number(self, position: int) -> int:
        step = bisect_right(self.steps, position, key=itemgetter(0))
        return position + (self.steps[step - 1][1] if step else 0)

    def position(self, cursor: int, count: int) -> int:
        """Of the first of `count` lines that a reader with this cursor has not passed."""
        return bisect_left(range(count), cursor, key=self.number)

    def unseen(self, cursor: int, lines: list[str]) -> list[str]:
        """Leave out the lines that the reader already got, before they were withdrawn and drawn again."""
        seen = Counter(self.seen_and_withdrawn(cursor))
        if not seen:
            return lines
        fresh, skipping = [], False
        for line in lines:
            skipping = seen[line] > 0 and (skipping or line != "")  # one blank line is much like another
            if skipping:
                seen[line] -= 1
            else:
                fresh.append(line)
        return fresh

    def seen_and_withdrawn(self, cursor: int) -> list[str]:
        later = [withdrawal for withdrawal in self.recent if withdrawal.number >= cursor]
        if not later or len(later) == MAX_RECENT:  # then what the reader saw is no longer known
            return []
        first, seen = later[0], []
        passed = first.position + len(first.lines) - (first.number - cursor)
        for withdrawal in later:
            if withdrawal.position < passed:
                seen += withdrawal.lines[: passed - withdrawal.position]
                passed = withdrawal.position
        return seen

    def may_repeat(self, cursor: int, lines: list[str], standing: Iterable[str]) -> bool:
        """Whether a reader that follows a repainting program may have got a passage twice.

        `lines` come after its cursor, and `standing` just before it.
        """
        back, seen = set(lines), self.seen_and_withdrawn(cursor)
        earlier = {line for each in self.recent if each.number < cursor for line in each.lines} & back
        earlier.difference_update(seen)  # `unseen` leaves those out
        vanished = [line for line in seen if line not in back]
        if not (earlier or vanished):
            return False
        stands = set(standing)
        # Either it was shown for a while and is back, or for a while the program showed it twice.
        return _has_passage(lines, earlier - stands) or _has_passage(vanished, stands)


def _has_passage(lines: list[str], among: set[str]) -> bool:
    """Two lines of words in a row. Borders, blank lines and a lone hint come and go all the time."""
    return any(map(among.issuperset, itertools.pairwise(filter(_WORD.search, lines))))
