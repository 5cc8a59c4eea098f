"""What a shell's hook says to the daemon. launch/shells/run.py describes the exchange."""

import re
from typing import NamedTuple

HOOK_QUERY = b"\x1b]133;?;"

_GREETING = re.compile(rb"prompt;([a-z]{1,16});([a-z]{1,16});([0-9]{1,10});([!-:<-~]{0,255})")
_UNHOOKED = re.compile(rb"unhooked;(shell|size|file);([\w.+-]{0,32})")


class Greeting(NamedTuple):
    """Which shell is about to show its prompt."""

    dialect: str
    route: str  # how it takes a command
    pid: int  # on its own host
    host: str
    job: int | None = None  # the foreground job here: the shell itself, or the ssh or sudo that leads to it

    def is_from_same_shell(self, other: "Greeting") -> bool:
        return (self.dialect, self.pid, self.host) == (other.dialect, other.pid, other.host)


class Take(NamedTuple):
    """The hook is reading, and waits for a command."""

    has_draft: bool


class Unhooked(NamedTuple):
    """The script behind ssh or wsl.exe starts the login shell without a hook."""

    why: str  # `shell`, `size` or `file`
    shell: str


def parse(query: bytes) -> Greeting | Take | Unhooked | None:
    body = query.removeprefix(HOOK_QUERY)
    if body.startswith(b"take;"):
        return Take(body.startswith(b"take;draft"))
    if found := _UNHOOKED.match(body):
        return Unhooked(found[1].decode(), found[2].decode())
    if found := _GREETING.match(body):
        return Greeting(found[1].decode(), found[2].decode(), int(found[3]), found[4].decode())
    return None
