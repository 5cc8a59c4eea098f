"""Telling the caller something while a program has the whole screen: in the title, and by the bell."""

import asyncio
from collections.abc import Sequence

from orca_cli.attach import others
from orca_cli.console.window import Window

_BRIEF_SECONDS = 3.0


class Remarks:
    """The title shows the first that there is of: a hint, a brief remark, and who is blocked."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._hint = self._brief = self._blocked = ""
        self._timer: asyncio.TimerHandle | None = None
        self._announced: set[tuple[str, str]] | None = None  # handles, and since when each is blocked

    def hint(self, text: str) -> None:
        self._hint = text
        self._show()

    def brief(self, text: str) -> None:
        self.close()
        self._brief = text and f"[{text}]"
        if text:
            self._timer = asyncio.get_running_loop().call_later(_BRIEF_SECONDS, self.brief, "")
        self._show()

    def refuse(self, text: str) -> None:
        self.brief(text)
        self._window.interject(b"\a")

    def follow(self, terminals: Sequence[others.Terminal], shown: str | None) -> None:
        """Those that were blocked before we attached are named, but ring no bell."""
        blocked = {(one["handle"], one["program"]["since"]): one for one in others.blocked(terminals)}
        elsewhere = {key: terminal for key, terminal in blocked.items() if key[0] != shown}
        self._blocked = others.remark(list(elsewhere.values()))
        for key, terminal in elsewhere.items():
            if self._announced is not None and key not in self._announced:
                self._brief = ""
                self._show()
                self._window.interject(others.notification(terminal))
        self._announced = set(blocked)
        self._show()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _show(self) -> None:
        self._window.remark(self._hint or self._brief or self._blocked)
