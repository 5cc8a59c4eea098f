"""From the arguments that a model wrote to the wire's parameters.

A slip that can mean only one thing is put right. Any other is refused, in words that let the model repair it.
"""

import contextlib
import json
from difflib import get_close_matches
from typing import Any

import msgspec

from orca_client import OrcaError
from orca_mcp.schemas import Schema
from orca_mcp.tools import Tool

# Gemini CLI adds this to every tool for its own scheduling, and passes it on.
_CLIENTS_OWN = ("wait_for_previous",)
_BLANKS: tuple[object, ...] = (None, "", [], {})
_OTHER_WORDS = {
    "handle": "terminal",
    "id": "terminal",
    "title": "terminal",
    "prompt": "text",
    "input": "text",
}


def parse(tool: Tool, schema: Schema, arguments: dict[str, Any]) -> dict[str, Any]:
    """Return the parameters that differ from their defaults."""
    properties = schema["properties"]
    by_letters = {_letters(name): name for name in properties}
    params: dict[str, Any] = {}
    for written, value in arguments.items():
        if written in _CLIENTS_OWN:
            continue
        if not (name := by_letters.get(_letters(written))):
            raise _refusal(tool, f"There is no parameter {written[:80]!r}.{_nearest(written, properties)}")
        # Some models fill in every parameter, with a blank for those that they do not mean.
        if value in _BLANKS and name not in schema["required"]:
            continue
        if name in params:
            raise _refusal(tool, f"{name} is given twice.")
        params[name] = _mended(name, value, properties[name]["type"])
    if "for" in properties and "pattern" in params:
        params.setdefault("for", "text")
    try:
        checked = msgspec.convert(params, tool.method.params, strict=False)
    except msgspec.ValidationError as error:
        raise _refusal(tool, f"{str(error)[:300]}.{_hint(params, properties)}") from None
    given: dict[str, Any] = msgspec.to_builtins(checked)
    return given


def _letters(name: str) -> str:
    return name.replace("_", "").replace("-", "").lower()


def _mended(name: str, value: Any, kind: str) -> Any:
    if isinstance(value, str) and kind in ("array", "object"):
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(decoded := json.loads(value), list | dict):
                value = decoded
    if name == "keys" and isinstance(value, str | int):
        value = [value]
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    return _as_text(value) if kind == "string" else value


def _as_text(value: Any) -> Any:
    """Such as a port in `env`, or the number of a menu's choice."""
    return str(value) if type(value) is int else value


def _nearest(written: str, properties: Schema) -> str:
    close = get_close_matches(_OTHER_WORDS.get(written, written), properties, 1)
    return "".join(f" Did you mean {name}?" for name in close)


def _hint(params: dict[str, Any], properties: Schema) -> str:
    if isinstance(params.get("argv"), str):
        return " A whole command line goes in command."
    for name, schema in properties.items():
        if "enum" in schema and name in params and params[name] not in schema["enum"]:
            return f" {name} is one of: {', '.join(schema['enum'])}."
    return ""


def _refusal(tool: Tool, cause: str) -> OrcaError:
    names = [f"{name} (required)" if field.required else name for name, field in tool.parameters.items()]
    return OrcaError("invalid_argument", f"{cause} Nothing was done. {tool.name} takes: {', '.join(names)}.")
