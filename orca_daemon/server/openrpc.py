"""The OpenRPC document and the JSON Schema, both built from the catalog."""

from typing import Any

import msgspec

from orca_daemon.protocol.catalog import METHODS, NOTIFICATIONS
from orca_daemon.protocol.devices import PairRequest, PairResponse
from orca_daemon.protocol.errors import CODES
from orca_daemon.protocol.versions import PROTOCOL_VERSION

Schema = dict[str, Any]


def _schemas(location: str) -> tuple[dict[Any, Schema], dict[str, Schema]]:
    """Return each wire type's schema, and the named definitions that they refer to under `location`."""
    types = [
        *(kind for method in METHODS.values() for kind in (method.params, method.result)),
        *NOTIFICATIONS.values(),
        PairRequest,
        PairResponse,
    ]
    schemas, definitions = msgspec.json.schema_components(types, ref_template=f"#/{location}/{{name}}")
    return dict(zip(types, schemas, strict=True)), dict(sorted(definitions.items()))


def _descriptors(definition: Schema) -> list[Schema]:
    return [
        {"name": name, "required": name in definition["required"], "schema": schema}
        for name, schema in definition["properties"].items()
    ]


def openrpc_document() -> Schema:
    schemas, definitions = _schemas("components/schemas")
    methods = [
        {
            "name": name,
            "summary": method.summary,
            "x-scope": method.scope,
            "paramStructure": "by-name",
            "params": _descriptors(definitions[method.params.__name__]),
            "result": {"name": "result", "schema": schemas[method.result]},
        }
        for name, method in METHODS.items()
    ]
    return {
        "openrpc": "1.3.2",
        "info": {"title": "orca-daemon", "version": str(PROTOCOL_VERSION)},
        "methods": methods,
        # OpenRPC has no place for what a server sends unasked.
        "x-notifications": [{"name": name, "params": schemas[kind]} for name, kind in NOTIFICATIONS.items()],
        "components": {
            "schemas": definitions,
            "errors": {
                code: {"code": number, "message": meaning, "data": {"code": code}}
                for code, (number, meaning) in CODES.items()
            },
        },
    }


def json_schema() -> Schema:
    """Every type under `$defs`, with an index from each method and notification to its types."""
    schemas, definitions = _schemas("$defs")
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "orca-daemon",
        "x-methods": {
            name: {"params": schemas[method.params], "result": schemas[method.result]}
            for name, method in METHODS.items()
        },
        "x-notifications": {name: schemas[kind] for name, kind in NOTIFICATIONS.items()},
        "$defs": definitions,
    }
