"""What `--project` lets a call name."""

import hashlib
import ntpath
import posixpath
from pathlib import PurePath, PurePosixPath, PureWindowsPath
from typing import Any

from orca_client import OrcaError
from orca_mcp.link import Link

_NAMES_OFFERED = 20


async def find_terminal(link: Link, name: str, project: str | None) -> dict[str, Any]:
    """Return the terminal that `name` means. To a confined caller, no other project's terminals exist.

    The call then goes to its handle, so a title that moves meanwhile cannot lead it elsewhere.
    """
    if project is None:
        try:
            found: dict[str, Any] = (await link.ask("terminal_show", terminal=name))["terminal"]
            return found
        except OrcaError as error:
            if error.code != "terminal_not_found":
                raise
        raise _not_found(name, (await link.ask("terminal_list"))["terminals"])
    terminals: list[dict[str, Any]] = (await link.ask("terminal_list", project=project))["terminals"]
    fitting = [terminal for terminal in terminals if terminal["handle"] == name]
    if not fitting:
        titled = [terminal for terminal in terminals if terminal["title"] == name]
        fitting = [terminal for terminal in titled if terminal["status"] == "running"] or titled[-1:]
    if len(fitting) > 1:
        handles = ", ".join(terminal["handle"] for terminal in fitting[:_NAMES_OFFERED])
        raise OrcaError("invalid_argument", f"{name[:80]!r} is ambiguous: it fits {handles}. Use a handle.")
    if not fitting:
        handle = await _handle_with_prefix(link, name)
        fitting = [terminal for terminal in terminals if terminal["handle"] == handle]
    if not fitting:
        raise _not_found(name, terminals)
    return fitting[0]


async def _handle_with_prefix(link: Link, name: str) -> str | None:
    """Only the daemon knows whether a name is a prefix. Its refusal could list other projects' handles."""
    try:
        return str((await link.ask("terminal_show", terminal=name))["terminal"]["handle"])
    except OrcaError as error:
        if error.code not in ("terminal_not_found", "invalid_argument"):
            raise
        return None


def _not_found(name: str, terminals: list[dict[str, Any]]) -> OrcaError:
    newest = [repr((one["title"] or one["handle"])[:40]) for one in terminals[-_NAMES_OFFERED:]]
    offer = f"Some that exist: {', '.join(newest)}." if newest else "There are none."
    return OrcaError("terminal_not_found", f"No terminal is called {name[:80]!r}. {offer}")


def in_project(params: dict[str, Any], project: str) -> dict[str, Any]:
    if params.get("project", project) != project:
        raise OrcaError(
            "forbidden", f"This server is confined to the project {project!r}. Leave project out."
        )
    if given := params.get("clientMutationId"):  # an id that another project has used must not matter here
        params = params | {"clientMutationId": hashlib.sha256(f"{project}/{given}".encode()).hexdigest()}
    return params | {"project": project}


async def insist_on_projects_folder(link: Link, project: str, cwd: str, shell: str | None) -> None:
    """The daemon's plans say where both folders are, be that on its own machine, in WSL or over SSH."""
    root = (await link.ask("terminal_plan", project=project, shell=shell))["plan"]["cwd"]
    asked = (await link.ask("terminal_plan", project=project, shell=shell, cwd=cwd))["plan"]["cwd"]
    if not _path(asked).is_relative_to(_path(root)):
        raise OrcaError(
            "forbidden",
            f"This server is confined to the project {project!r}, and cwd is outside its folder {root}. "
            "Leave cwd out, or give a path relative to that folder.",
        )


def _path(text: str) -> PurePath:
    if text.startswith(("/", "~")):
        return PurePosixPath(posixpath.normpath(text))
    return PureWindowsPath(ntpath.normpath(text))
