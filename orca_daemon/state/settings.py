"""What `config.toml` may say, and the defaults."""

from typing import Annotated

from msgspec import Meta, Struct

Positive = Annotated[int, Meta(ge=1, le=2**53)]

_AUTHORITY = r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:\d+)?"
HostName = Annotated[str, Meta(pattern=rf"^\s*{_AUTHORITY}\s*$")]
Origin = Annotated[str, Meta(pattern=rf"^\s*[\w+.-]+://({_AUTHORITY})?/?\s*$")]


class _Section(Struct, rename="camel", forbid_unknown_fields=True, frozen=True):
    pass


class TerminalSettings(_Section, frozen=True):
    shell: str | None = None
    prompt_marks: bool = True
    store_contents: bool = True


class Limits(_Section, frozen=True):
    running_terminals: Positive = 1024
    exited_terminals: Positive = 200
    ring_bytes: Annotated[int, Meta(ge=2**20, le=2**30)] = 8 * 2**20
    scrollback_lines: Annotated[int, Meta(ge=0, le=100_000)] = 5000
    input_bytes: Positive = 16 * 2**20


class ServerSettings(_Section, frozen=True):
    allowed_hosts: tuple[HostName, ...] = ()
    allowed_origins: tuple[Origin, ...] = ()
    tls_certificate: str | None = None
    tls_key: str | None = None


class Settings(_Section, frozen=True):
    terminal: TerminalSettings = TerminalSettings()
    limits: Limits = Limits()
    server: ServerSettings = ServerSettings()
