"""Turning off, in the caller's terminal, a keyboard protocol that a killed program left on. No I/O."""

import re

_OFF = b"\x1b[<99u\x1b[=0u\x1b[>4;0m"  # kitty's stack of flags, and xterm's modifyOtherKeys

_SIGNS = re.compile(rb"\x1b(?:\[[>=][1-9][\d;]*u|\[>4;[1-9]m|(\]133;D))")


class LeftKeyboard:
    """The daemon's screen does the same when the shell marks the end of a command."""

    def __init__(self) -> None:
        self._may_be_on = False

    def clean(self, output: bytes) -> bytes:
        return _SIGNS.sub(self._see, output)

    def _see(self, sign: re.Match[bytes]) -> bytes:
        command_ended = sign[1] is not None
        was_on, self._may_be_on = self._may_be_on, not command_ended
        return _OFF + sign[0] if was_on and command_ended else sign[0]
