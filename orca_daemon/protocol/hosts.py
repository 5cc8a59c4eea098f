"""The host itself: its status, shells, settings and projects."""

from typing import Annotated, Any

from orca_daemon.protocol.base import Name, Params, Result, Warnings, doc


class Status(Result):
    version: str
    protocol_version: int
    runtime_id: Annotated[str, doc("Names this home. It is the same after a restart.")]
    host_platform: Annotated[str, doc("`linux`, `darwin` or `win32`.")]
    capabilities: list[str]
    warnings: Warnings
    scope: Annotated[str, doc("The caller's: `view`, `control` or `owner`.")]
    hostname: str
    pid: int
    running_terminals: int
    log_path: str
    remote_url: Annotated[str | None, doc("Where paired devices reach this host.")]
    screen_engine: Annotated[
        str | None, doc("`compiled` or `python`. A host without `status.screen-engine.v1` does not say.")
    ] = None


class StopParams(Params):
    close_terminals: Annotated[bool, doc("End every terminal instead of leaving it running.")] = False


class StopResult(Result):
    running_terminals: Annotated[int, doc("How many live on.")]
    closed_terminals: Annotated[int, doc("How many were ended, or end with the daemon.")]
    warnings: Warnings = []


class Shell(Result):
    """An installed shell."""

    name: Annotated[str, doc("A value for the `terminal.shell` setting.")]
    path: str
    default: Annotated[bool, doc("A create with no `shell` gets this one.")]
    selectable_as: Annotated[str | None, doc("The `shell` parameter that picks it, if any does.")]


class ShellList(Result):
    shells: list[Shell]
    warnings: Warnings


class Agent(Result):
    """A coding agent that has a profile."""

    name: str
    command: Annotated[str, doc("What starts it.")]
    path: Annotated[str | None, doc("Null if the daemon cannot find it. A login shell still may.")]


class AgentList(Result):
    agents: list[Agent]


class SettingsSetParams(Params):
    key: Annotated[str, doc("Section and name, such as `terminal.shell`.")]
    value: Annotated[str | int | bool | list[str] | None, doc("Null restores the default.")]


class SettingsResult(Result):
    settings: Annotated[dict[str, dict[str, Any]], doc("Every setting by section, defaults included.")]
    path: Annotated[str, doc("The host's `config.toml`.")]
    warnings: Warnings


class HostRuntime(Params, tag_field="kind", tag="host"):
    """Terminals run on the daemon's own system."""


class WslRuntime(Params, tag_field="kind", tag="wsl"):
    """Terminals run in a WSL distro."""

    distro: Name


class SshRuntime(Params, tag_field="kind", tag="ssh"):
    """Terminals run on another machine, through the system's OpenSSH client."""

    host: Name
    user: Name | None = None
    port: int | None = None
    config_file: str | None = None


class ProjectAddParams(Params):
    name: Name
    path: Annotated[str, doc("An absolute folder, as the runtime names it.")]
    runtime: HostRuntime | WslRuntime | SshRuntime | None = None


class ProjectRuntime(Result, omit_defaults=True):
    """Where a project's terminals run."""

    kind: Annotated[str, doc("`host`, `wsl` or `ssh`.")]
    distro: str | None = None
    host: str | None = None
    user: str | None = None
    port: int | None = None
    config_file: str | None = None


class Project(Result):
    """A named folder and the runtime that its terminals use."""

    name: str
    path: str
    runtime: ProjectRuntime


class ProjectResult(Result):
    project: Project


class ProjectList(Result):
    projects: list[Project]


class ProjectRemoveParams(Params):
    name: Name
