"""What a program tells the terminal and not the screen. Each notice is kept only until it is taken."""

import base64
import contextlib
from typing import Literal, NamedTuple

MAX_NOTICES = 1024  # if nobody takes them, the older half goes
MAX_LENGTH = 4096


class Notice(NamedTuple):
    kind: Literal["notification", "status", "status-reset"]
    text: str = ""  # of the notification, or the body of an OSC 7501 report


class Notices:
    __slots__ = ("_chunks", "items")

    def __init__(self) -> None:
        self.items: list[Notice] = []
        self._chunks: dict[str, str] | None = None  # the title and body of an unfinished kitty notification

    def take(self) -> list[Notice]:
        items, self.items = self.items, []
        return items

    def report(self, body: str) -> None:
        self._add(Notice("status", body[:MAX_LENGTH]))

    def reset(self) -> None:
        """A reset of the terminal, or a new shell prompt, drops the status records."""
        self._add(Notice("status-reset"))

    def notify(self, *parts: str) -> None:
        self._add(Notice("notification", ": ".join(filter(None, parts))[:MAX_LENGTH]))

    def notify_rxvt(self, argument: str) -> None:
        """OSC 777: `notify;TITLE;BODY`."""
        command, *parts = argument.split(";", 2)
        if command == "notify":
            self.notify(*parts)

    def notify_kitty(self, argument: str) -> None:
        """OSC 99: `KEY=VALUE:...;TEXT`. `p` says what the text is, `e=1` that it is base64, `d=0` that more
        follows.
        """
        metadata, _, text = argument.partition(";")
        keys = dict(pair.partition("=")[::2] for pair in metadata.split(":"))
        chunks, part = self._chunks or {}, keys.get("p", "title")
        if part in ("title", "body"):
            if keys.get("e") == "1":
                with contextlib.suppress(ValueError):
                    text = base64.b64decode(text + "==").decode(errors="replace")
            chunks[part] = (chunks.get(part, "") + text)[:MAX_LENGTH]
        self._chunks = chunks if keys.get("d") == "0" else None
        if chunks and not self._chunks:
            self.notify(chunks.get("title", ""), chunks.get("body", ""))

    def _add(self, notice: Notice) -> None:
        if len(self.items) >= MAX_NOTICES:
            del self.items[: MAX_NOTICES // 2]
        self.items.append(notice)
