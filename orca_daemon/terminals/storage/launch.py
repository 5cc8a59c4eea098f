"""What a restart needs: the request that made a terminal, and the conversation of its agent.

It may be large, and may hold secrets. So it is kept apart from the record, which is written often, and
even when `terminal.storeContents` is off.
"""

import msgspec

from orca_daemon.protocol.hosts import Project
from orca_daemon.protocol.local.files import check_version
from orca_daemon.protocol.terminals import CreateParams

VERSION = 1


class Agent(msgspec.Struct, frozen=True):
    """A coding agent that has run in the terminal."""

    profile: str
    argv: list[str]  # without our hooks, where the launch started it
    cwd: str | None  # None for that of the launch
    session: str | None = None
    job: int = 0  # 0 until the launch has started it


class _Versioned(msgspec.Struct, rename="camel"):
    version: int


class StoredLaunch(_Versioned):
    params: CreateParams | None = None  # None if an earlier release made the terminal
    # The project and the default shell as they were, since either may have been changed since.
    project: Project | None = None
    shell: str | None = None
    agent: Agent | None = None  # the latest
    conversation: Agent | None = None  # the latest that can be resumed


def decode_launch(data: bytes, where: str) -> StoredLaunch | None:
    if not data:
        return None
    check_version(where, msgspec.json.decode(data, type=_Versioned).version, VERSION)
    return msgspec.json.decode(data, type=StoredLaunch)
