"""Noticing that a send would finish a line which somebody else has begun."""

import re

from orca_daemon.protocol.terminals import SendParams
from orca_daemon.terminals.input.keys import ENTER, Key

WARNING = (
    "Something was already typed on the command line, so this text was joined to it and both were entered. "
    "To start from an empty line, add interrupt, or use run."
)
_KEPT_CHARACTERS = 8192
_STARTS_WITH_TEXT = re.compile(r"[^\x00-\x1f\x7f]")  # a control character may clear the line first


class OwnDraft:
    """What the latest sender has typed since its last Enter. It may build one line from several sends."""

    def __init__(self) -> None:
        self._sender: object = None
        self._text = ""

    def joins_another(self, sender: object, params: SendParams, keys: list[Key], draft: str | None) -> bool:
        """Note a send. `draft` is None while the line is empty, and "" if its text is not known."""
        own = self._text if sender is self._sender and not params.interrupt else ""
        typed = params.text or ""
        text = typed + (params.paste or "")
        enters = params.enter or ENTER in keys or "\r" in typed or "\n" in typed
        self._sender, self._text = sender, "" if enters else (own + text)[-_KEPT_CHARACTERS:]
        if draft is None or params.interrupt or not enters or not _STARTS_WITH_TEXT.match(text):
            return False
        return not (own and draft in own)
