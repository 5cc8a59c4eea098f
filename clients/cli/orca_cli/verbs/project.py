"""`orca project`."""

import json
from typing import Any

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, port_number, verb
from orca_cli.usage import UsageError
from orca_daemon.calling.create import callers_path

_NAME = Flag("name", "NAME", "The project's name.", required=True, bare=True)
_RUNTIME_KEYS = ("distro", "host", "user", "port", "configFile")


def _runtime(text: str) -> dict[str, Any]:
    runtime: dict[str, Any] = json.loads(text) if text.lstrip().startswith("{") else {"kind": text}
    return runtime


@verb(
    "Store a project: a named folder, and where its terminals run.",
    _NAME,
    Flag("path", "FOLDER", "As the runtime names it. Default on a local host: your folder.", bare=True),
    Flag("runtime", "KIND", "host, wsl, ssh, or the JSON object. Default: from the flags below.", _runtime),
    Flag("distro", "NAME", "For wsl: the distro."),
    Flag("host", "HOST", "For ssh: a host name, or an alias from your SSH config."),
    Flag("user", "NAME", "For ssh: the user."),
    Flag("port", "PORT", "For ssh: the port.", port_number),
    Flag("config-file", "FILE", "For ssh: a config file to use instead of yours."),
    examples=[
        "orca project add api ~/src/api",
        "orca project add --name site --path /srv/site --host web1 --user deploy",
        "orca project add --name tools --path /home/me/tools --distro Ubuntu",
    ],
)
def project_add(context: Context) -> None:
    params = context.params
    runtime = {key: params.pop(key) for key in _RUNTIME_KEYS if key in params}
    implied = "wsl" if "distro" in runtime else "ssh" if runtime else "host"
    params["runtime"] = runtime = {"kind": implied, **params.get("runtime", {}), **runtime}
    if context.daemon_is_local:
        if runtime["kind"] == "host":
            params["path"] = callers_path(params.get("path", "."))
        if isinstance(runtime.get("configFile"), str):
            runtime["configFile"] = callers_path(runtime["configFile"])
    if "path" not in params:
        raise UsageError("--path is required for a folder that is not on this system.")
    result = context.call("project.add")
    context.show(result, lambda: _table([result["project"]]))


def _table(projects: list[dict[str, Any]]) -> list[str]:
    def place(runtime: dict[str, Any]) -> str:
        where = "@".join(filter(None, map(runtime.get, ("user", "host", "distro"))))
        return f"{runtime['kind']} {where}{f':{port}' if (port := runtime.get('port')) else ''}".rstrip()

    rows = [(project["name"], place(project["runtime"]), project["path"]) for project in projects]
    return output.table("NAME RUNTIME PATH", rows, "No projects. `orca project add` stores one.")


@verb("List projects.", examples=["orca project list"])
def project_list(context: Context) -> None:
    result = context.call("project.list")
    context.show(result, lambda: _table(result["projects"]))


@verb("Forget a project. Its folder and terminals stay.", _NAME, examples=["orca project rm api"])
def project_rm(context: Context) -> None:
    context.show(context.call("project.remove"))
