"""Every verb and its module. A call imports only the one that it needs."""

from importlib import import_module

from orca_cli.flags import Verb

VERBS = {
    "ls": "ls",
    "attach": "attach",
    "serve": "serve",
    "status": "status",
    "doctor": "doctor",
    "stop": "stop",
    "ui": "ui",
    "pair": "pair",
    "events": "events",
    "completion": "completion",
    "mcp": "mcp",
    "terminal create": "create",
    "terminal list": "describe",
    "terminal show": "describe",
    "terminal read": "read",
    "terminal commands": "commands",
    "terminal search": "search",
    "terminal snapshot": "read",
    "terminal send": "send",
    "terminal run": "run",
    "terminal prompt": "prompt",
    "terminal wait": "wait",
    "terminal explain": "describe",
    "terminal dialog": "dialog",
    "terminal report": "report",
    "terminal seen": "manage",
    "terminal attach": "attach",
    "terminal tail": "tail",
    "terminal resize": "manage",
    "terminal rename": "manage",
    "terminal signal": "manage",
    "terminal restart": "restart",
    "terminal close": "close",
    "project add": "project",
    "project list": "project",
    "project rm": "project",
    "shell list": "shell",
    "shell hook": "shell",
    "settings get": "settings",
    "settings set": "settings",
    "device list": "device",
    "device rename": "device",
    "device revoke": "device",
    "notify test": "notify",
    "environment add": "environment",
    "environment list": "environment",
    "environment show": "environment",
    "environment rm": "environment",
    "service install": "service",
    "service show": "service",
    "service remove": "service",
}

ALIASES = {
    "project remove": "project rm",
    "environment remove": "environment rm",
    "service rm": "service remove",
}


def load(name: str) -> Verb:
    verb: Verb = getattr(import_module(f"{__name__}.{VERBS[name]}"), name.replace(" ", "_"))
    return verb
