"""The few signals that have a meaning on Windows."""

from orca_daemon.protocol.errors import OrcaError

_NUMBERS = {"SIGINT": 2, "SIGKILL": 9, "SIGTERM": 15}
_ELSEWHERE = (
    "ABRT ALRM BREAK BUS CHLD CONT FPE HUP ILL IO PIPE PROF PWR QUIT SEGV STOP SYS TRAP TSTP TTIN TTOU URG "
    "USR1 USR2 VTALRM WINCH XCPU XFSZ"
)
_HIGHEST = 64


def signal_name(given: str | int) -> str:
    """Return `SIGINT` for `SIGINT`, `int` or 2, and refuse a signal that Windows lacks."""
    word = str(given).upper().removeprefix("SIG")
    for name, number in _NUMBERS.items():
        if word in (name.removeprefix("SIG"), str(number)):
            return name
    choices = f"Use {', '.join(_NUMBERS)}."
    if word in _ELSEWHERE.split() or word in map(str, range(1, _HIGHEST + 1)):
        raise OrcaError("unsupported", f"Windows has nothing like the signal {given}. {choices}")
    raise OrcaError("invalid_argument", f"{given!r} is not a signal. {choices}")


def exit_code(name: str) -> int:
    """The code that a process ended by this signal leaves, as a POSIX shell would show it."""
    return 128 + _NUMBERS[name]
