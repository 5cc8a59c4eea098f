"""How the caller wants to be attached."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from orca_cli.attach.keys import control_key
from orca_cli.usage import UsageError

T = TypeVar("T")

DETACH_KEY = control_key("C-]")
# Of all control keys, this is the one that no shell, tty or agent uses. An editor gets it when pressed twice.
SWITCH_KEY = control_key("C-^")


class Options(NamedTuple):
    read_only: bool
    detach_key: bytes
    switch_key: bytes  # empty: there is no switching, and no word of other terminals
    scrollback: int | None


def control_key_or_none(name: str) -> bytes:
    return b"" if name.strip().lower() == "none" else control_key(name)


def _from_variable(name: str, convert: Callable[[str], T], default: T) -> T:
    text = os.environ.get(name)
    try:
        return convert(text) if text else default
    except ValueError:
        raise UsageError(f"{name} takes a control key such as C-q, not {str(text)[:80]!r}.") from None


def options_of(params: dict[str, Any], switch_key: bytes) -> Options:
    """Flags come before variables. `switch_key` is the verb's default."""
    detach_key = params.get("detachKey") or _from_variable("ORCA_DETACH_KEY", control_key, DETACH_KEY)
    if "switchKey" in params:
        switch_key = params["switchKey"]
    else:
        switch_key = _from_variable("ORCA_SWITCH_KEY", control_key_or_none, switch_key)
    if detach_key == switch_key:
        raise UsageError(
            "The detach key and the switch key are the same. Give another --switch-key, or none."
        )
    return Options("readOnly" in params, detach_key, switch_key, params.get("scrollback"))
