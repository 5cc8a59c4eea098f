"""`orca settings`."""

import json
from typing import Any

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.usage import UsageError, suggestion
from orca_daemon.protocol.errors import OrcaError

_KEY_HELP = "Section and name, such as terminal.shell."


def _by_key(result: dict[str, Any]) -> dict[str, Any]:
    sections = result["settings"].items()
    return {f"{section}.{name}": value for section, values in sections for name, value in values.items()}


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _from_text(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text


@verb(
    "Print the host's settings, defaults included.",
    Flag("key", "KEY", f"{_KEY_HELP} Default: all.", bare=True),
    examples=["orca settings get", "orca settings get limits.scrollbackLines"],
)
def settings_get(context: Context) -> None:
    result = context.call("settings.get", {})
    values = _by_key(result)
    key = context.params.get("key")
    if key is None:
        rows = [(name, _as_text(value)) for name, value in values.items()]
        context.show(result, lambda: [f"# {output.one_line(result['path'])}", *output.columns(rows)])
    elif key in values:
        context.show({**result, "value": values[key]}, lambda: [output.one_line(_as_text(values[key]))])
    else:
        raise OrcaError("invalid_argument", f"There is no setting {key!r}.{suggestion(key, list(values))}")


@verb(
    "Change one setting in the host's config.toml.",
    Flag("key", "KEY", _KEY_HELP, required=True, bare=True),
    Flag("value", "VALUE", "Text, a number, true, false or a JSON list.", _from_text, bare=True),
    Flag("unset", None, "Restore the default."),
    examples=[
        "orca settings set terminal.shell zsh",
        "orca settings set server.allowedHosts '[\"desk.example.net\"]'",
        "orca settings set terminal.shell --unset",
    ],
)
def settings_set(context: Context) -> None:
    params = context.params
    if ("value" in params) == ("unset" in params):
        raise UsageError("Give either --value or --unset.")
    context.show(context.call("settings.set", {"key": params["key"], "value": params.get("value")}))
