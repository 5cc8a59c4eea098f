"""OSC 7501, the Program Status Protocol: a program keeps records in the terminal, one for each `id`.

A malformed pair is skipped. Anything that breaks a limit, or could be taken for another record or state than
was meant, discards the whole report. The screen answers the protocol's query.
"""

import base64
import functools
import re
from collections.abc import Mapping

import msgspec

from orca_daemon.terminals.program.opinion import Opinion
from orca_daemon.terminals.untrusted import one_line

RULE = "OSC 7501"
MAX_RECORDS = 64

_MAX_BODY_BYTES = 4096 - len("\x1b]7501;\x1b\\")
_MAX_KEY_BYTES = 16
_MAX_VALUE_BYTES = {"id": 128, "app": 32, "title": 256, "msg": 2732}
_MAX_TEXT_BYTES = {"title": 192, "msg": 2048}
_NAME = r"[A-Za-z0-9_.+-]{1,32}"
_ID = re.compile(rf"{_NAME}(?:/{_NAME}){{0,7}}")
_VALUE = re.compile(r"[A-Za-z0-9_.+,/=-]*")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_PERCENT = re.compile("0*(100|[0-9]{1,2})")
_KINDS = ("permission", "question", "auth")
_URGENCY = ("idle", "done", "error", "working", "blocked")
_ROOT = ""


class Records(msgspec.Struct):
    by_id: dict[str, Opinion] = msgspec.field(default_factory=dict)  # the latest last
    app: str | None = None

    def apply(self, body: str) -> bool:
        """Take what follows `7501;`, and say whether it was a valid report."""
        try:
            fields = _fields(body)
        except ValueError:
            return False
        name, state = fields.get("id", _ROOT), fields["state"]
        if state == "clear":
            self.clear(name)
            return True
        percent = _PERCENT.fullmatch(fields.get("progress", "")) if state in ("working", "blocked") else None
        self.by_id.pop(name, None)
        self.by_id[name] = Opinion(
            "report",
            RULE,
            state,
            reason=fields["kind"] if state == "blocked" and fields.get("kind") in _KINDS else None,
            message=one_line(fields.get("msg") or fields.get("title")),
            progress=int(percent[1]) if percent else None,
        )
        if (name == _ROOT or not self.app) and re.fullmatch(_NAME, fields.get("app", "")):
            self.app = fields["app"]
        if len(self.by_id) > MAX_RECORDS:
            spare = (other for other in self.by_id if other != _ROOT)
            del self.by_id[min(spare, key=lambda other: self.by_id[other].state == "blocked")]
        return True

    def clear(self, name: str = _ROOT) -> None:
        """Remove a record and those under it."""
        for other in list(self.by_id):
            if name in (_ROOT, other) or other.startswith(name + "/"):
                del self.by_id[other]
        self.app = self.app if self.by_id else None

    def opinion(self) -> Opinion | None:
        """Any blocked record blocks the program. Else the root speaks for it, or the most urgent record."""
        urgent = max(reversed(self.by_id.values()), key=lambda one: _URGENCY.index(one.state), default=None)
        return urgent if urgent and urgent.state == "blocked" else self.by_id.get(_ROOT, urgent)


@functools.lru_cache(maxsize=32)  # programs repeat their reports
def _fields(body: str) -> Mapping[str, str]:
    """Raises ValueError for a report that must be discarded."""
    _require(len(body.encode()) <= _MAX_BODY_BYTES)
    fields = {}
    for pair in body.split(":"):
        key, is_pair, value = (part.strip(" ") for part in pair.partition("="))
        if is_pair:
            _require(len(key.encode()) <= _MAX_KEY_BYTES)
            _require(len(value.encode()) <= _MAX_VALUE_BYTES.get(key, _MAX_BODY_BYTES))
            _require(key != "id" or _ID.fullmatch(value))
            if _VALUE.fullmatch(value):
                fields[key] = value
    _require(fields.get("state") in (*_URGENCY, "clear"))
    for key in fields.keys() & _MAX_TEXT_BYTES:
        text = base64.b64decode(fields[key] + "=" * (-len(fields[key]) % 4), validate=True)
        fields[key] = text.decode()
        _require(len(text) <= _MAX_TEXT_BYTES[key] and not _CONTROL.search(fields[key]))
    return fields


def _require(condition: object) -> None:
    if not condition:
        raise ValueError
