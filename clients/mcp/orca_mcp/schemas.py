"""Each tool's JSON Schemas, from the protocol's structs.

Model vendors each accept their own part of JSON Schema. All of them take a parameter that has one `type`, so
an input schema has no reference, no union and no null.
"""

from typing import Any

import msgspec

from orca_mcp.options import Options
from orca_mcp.tools import Tool

Schema = dict[str, Any]

_INPUT_KEYWORDS = (
    "type",
    "description",
    "enum",
    "default",
    "minimum",
    "maximum",
    "items",
    "additionalProperties",
)
_LARGEST_USEFUL_MAXIMUM = 1_000_000  # a larger one only says what an integer can hold
_ADDED_TO_RESULTS: Schema = {
    "truncated": {"type": "boolean", "description": "Something is missing, or was cut to fit this reply."},
    "advice": {"type": "array", "items": {"type": "string"}, "description": "What to do next."},
    "error": {"type": "object", "description": "In place of the result: `code`, `message` and `data`."},
}


def input_schema(tool: Tool, options: Options) -> Schema:
    wire = _schema_of(tool.method.params)
    properties = {name: _plain(wire["properties"][name]) for name in tool.parameters}
    if "timeoutMs" in properties:
        properties["timeoutMs"] |= {
            "default": options.max_wait_ms,
            "description": f"In milliseconds. A call returns by {options.max_wait_ms} at the latest, and "
            "says how to go on.",
        }
    if "cwd" in properties:  # the client fills it in, which the wire's description does not say
        properties["cwd"] |= {
            "description": "Default: the project's folder, else yours, or a remote host's home."
        }
    if options.project and "project" in properties:
        properties["project"] |= {"enum": [options.project]}
    return {"type": "object", "properties": properties, "required": wire["required"]}


def output_schema(tool: Tool) -> Schema:
    """Nothing is required, because some clients hold a failure to this schema too."""
    return {"type": "object", "properties": _schema_of(tool.method.result)["properties"] | _ADDED_TO_RESULTS}


def _schema_of(kind: type) -> Schema:
    [schema], definitions = msgspec.json.schema_components([kind], ref_template="{name}")

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(item) for item in node]
        if not isinstance(node, dict):
            return node
        own = {key: inline(value) for key, value in node.items() if key != "$ref"}
        return inline(definitions[node["$ref"]]) | own if "$ref" in node else own

    whole: Schema = inline(schema)
    return whole


def _plain(schema: Schema) -> Schema:
    if "anyOf" in schema:
        # Only one kind is offered, though a call may use any. An enum beside a number is a mere shorthand.
        kinds = [choice for choice in schema["anyOf"] if choice.get("type") != "null"]
        schema = min(kinds, key=lambda kind: "enum" in kind) | schema
    plain: Schema = {"type": "string"}  # msgspec gives an enum none
    plain |= {key: schema[key] for key in _INPUT_KEYWORDS if key in schema}
    if plain.get("maximum", 0) > _LARGEST_USEFUL_MAXIMUM:
        del plain["maximum"]
    if not plain.get("default", True):
        del plain["default"]
    return plain
