"""The pattern of a wait or a search, compiled within limits and tried on each line."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import re2

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.terminals import WaitResult

MAX_LENGTH = 4096
# RE2 compiles with the GIL held, so a thread would not help. These limits keep it short.
MAX_UNICODE_CLASSES = 64
MAX_INSTRUCTIONS = 20_000
_COMPILE_BYTES = 512 * 1024  # RE2 gives up as soon as it needs more, which is just past MAX_INSTRUCTIONS

_UNICODE_CLASS = re.compile(r"\\[pP]")
_NEEDS_ONE_LINE = re.compile(r"\\[AzC]|\(\?\w*-\w*m")  # these mean something else in a text of many lines


class Candidate(NamedTuple):
    text: str  # one line, or many if the other fields are left out
    typed: str = ""  # the part that is an echo; a pattern that matches it alone does not count
    changed: str | None = None  # the cells of the row that are new; a match must have one of them


class Pattern:
    def __init__(self, source: str, *, ignore_case: bool = False, memory: int | None = None) -> None:
        """`memory` is for RE2's cache of states, which is small by default as there can be many waits."""
        if len(source) > MAX_LENGTH:
            raise OrcaError("limit_exceeded", f"A pattern may have at most {MAX_LENGTH} characters.")
        if len(_UNICODE_CLASS.findall(source)) > MAX_UNICODE_CLASSES:
            raise OrcaError(
                "limit_exceeded", f"A pattern may have at most {MAX_UNICODE_CLASSES} Unicode classes (\\p)."
            )
        # Matching takes time in proportion to the instructions and the text.
        self.instructions: int = _compile(source, _COMPILE_BYTES, ignore_case).programsize
        if self.instructions > MAX_INSTRUCTIONS:
            raise _too_large()
        self.memory = memory or min(48 * 1024 + 256 * self.instructions, 4 * _COMPILE_BYTES)  # the most used
        self.spans_lines = not _NEEDS_ONE_LINE.search(source)
        try:
            self.compiled = _compile(f"(?m){source}", self.memory, ignore_case)
        except OrcaError:  # it has large parts that can never match, which the count above leaves out
            raise _too_large() from None

    def find(self, candidates: list[Candidate]) -> WaitResult | None:
        for text, typed, changed in candidates:
            for part in [text] if self.spans_lines else text.split("\n"):
                match = next(self._matches(part, changed), None)
                if match and not (typed and self.compiled.search(typed)):
                    line = part[part.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0]
                    return WaitResult(satisfied=True, match=match.group(), line=line)
        return None

    def _matches(self, text: str, changed: str | None) -> Iterator[Any]:
        for match in self.compiled.finditer(text):
            cells = zip((changed or "")[match.start() :], match.group(), strict=False)
            if changed is None or any(new == matched != " " for new, matched in cells):
                yield match


def _compile(source: str, memory: int, ignore_case: bool) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = options.never_nl = True
    options.case_sensitive = not ignore_case
    options.max_mem = memory
    try:
        return re2.compile(source, options)
    except re2.error as error:
        cause = os.fsdecode(error.args[0])
        if cause.startswith("pattern too large"):
            raise _too_large() from None
        raise OrcaError("invalid_argument", f"The pattern is not valid RE2: {cause}.") from None
    finally:
        re2.purge()  # its cache would keep 128 patterns that no wait answers for


def _too_large() -> OrcaError:
    return OrcaError(
        "limit_exceeded",
        f"The pattern grows past the limit of {MAX_INSTRUCTIONS:,} instructions. Use smaller repeat counts.",
    )
