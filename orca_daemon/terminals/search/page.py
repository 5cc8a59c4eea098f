"""Where a search stopped because its reply was full, so that another call can go on from there."""

import re
from typing import NamedTuple, Self

from orca_daemon.protocol.errors import OrcaError


class Page(NamedTuple):
    terminal: str
    key: int = 0  # the search goes on at the first line with this key or a greater one; see `Block.key`
    passed: int = 0  # how many of the terminal's lines came before that
    found: int = 0  # and how many of them matched

    def __str__(self) -> str:
        return ".".join(map(str, self))

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := re.fullmatch(r"(\w+)\.(\d{1,18})\.(\d{1,18})\.(\d{1,18})", text, re.ASCII)):
            raise OrcaError("invalid_argument", f"page takes a search's nextPage, not {text[:80]!r}.")
        return cls(match[1], int(match[2]), int(match[3]), int(match[4]))
