"""What `config.toml` may say, and the defaults."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from orca_daemon.protocol import variables

Positive = Annotated[int, Meta(ge=1, le=2**53)]

_AUTHORITY = r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:\d+)?"
_ORIGIN = rf"[\w+.-]+://({_AUTHORITY})?/?"


class _Section(Struct, rename="camel", forbid_unknown_fields=True, frozen=True):
    pass


class TerminalSettings(_Section, frozen=True):
    shell: str | None = None
    prompt_marks: bool = True
    store_contents: bool = True
    log: bool = False
    login_variables: tuple[str, ...] = variables.LOGIN


class Limits(_Section, frozen=True):
    running_terminals: Positive = 1024
    exited_terminals: Positive = 200
    ring_bytes: Annotated[int, Meta(ge=2**20, le=2**30)] = 8 * 2**20
    scrollback_lines: Annotated[int, Meta(ge=0, le=100_000)] = 5000
    log_bytes: Annotated[int, Meta(ge=2**20, le=2**40)] = 512 * 2**20
    input_bytes: Positive = 16 * 2**20


def _check_entries(key: str, entries: tuple[str, ...], pattern: str, example: str) -> None:
    for entry in entries:
        if not re.fullmatch(pattern, entry.strip(), re.ASCII):
            raise ValueError(f"{key} takes entries like {example!r}, not {entry[:80]!r}")


class ServerSettings(_Section, frozen=True):
    listen: str | None = None
    pairing_address: str | None = None
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    tls_certificate: str | None = None
    tls_key: str | None = None

    def __post_init__(self) -> None:
        _check_entries("server.allowedHosts", self.allowed_hosts, _AUTHORITY, "desk.example.net")
        _check_entries(
            "server.allowedOrigins", self.allowed_origins, _ORIGIN, "https://desk.example.net:8443"
        )


class NotifySettings(_Section, frozen=True):
    command: tuple[str, ...] = ()
    push_hosts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _check_entries("notify.pushHosts", self.push_hosts, _AUTHORITY, "push.example.net")
        if self.command and (not self.command[0].strip() or "\0" in "".join(self.command)):
            raise ValueError("notify.command must begin with a program, and hold no NUL")


class Settings(_Section, frozen=True):
    terminal: TerminalSettings = TerminalSettings()
    limits: Limits = Limits()
    server: ServerSettings = ServerSettings()
    notify: NotifySettings = NotifySettings()
