"""Keeping a launch's text, which may hold a secret, from callers that may only watch."""

from typing import Any

import msgspec

from orca_daemon.protocol.catalog import allows
from orca_daemon.protocol.commands import Command
from orca_daemon.protocol.terminals import Terminal

_LAUNCH_SCOPE = "control"


def for_scope(message: Any, scope: str) -> Any:
    """A result or an event, as that scope may see it. Any method may have terminals among its fields."""
    if allows(scope, _LAUNCH_SCOPE) or not isinstance(message, msgspec.Struct):
        return message
    fields = {name: getattr(message, name) for name in message.__struct_fields__}
    changed = {name: _withheld(value) for name, value in fields.items() if _may_hold_launch(value)}
    return msgspec.structs.replace(message, **changed) if changed else message


def _may_hold_launch(value: object) -> bool:
    return isinstance(value[0] if isinstance(value, list) and value else value, Command | Terminal)


def _withheld(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_withheld, value))
    if isinstance(value, Terminal):
        return msgspec.structs.replace(value, last_command=_withheld(value.last_command))
    if value and value.source == "launch":
        return msgspec.structs.replace(value, command=None, shortened=False)
    return value
