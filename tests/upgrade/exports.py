"""Print what `orca_client` exports: each name, with its positional, named and required parameters."""

import inspect
import json

import orca_client

CALLED_BY_THE_CONNECTION = {"take", "lose"}  # on a stream; they are not documented


def parameters(member):
    found = inspect.signature(member).parameters.values() if callable(member) else []
    named = [p for p in found if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return (
        [p.name for p in named if p.kind is not p.KEYWORD_ONLY],
        [p.name for p in named],
        [p.name for p in named if p.default is p.empty],
    )


exports = {}
for name in orca_client.__all__:
    kind = getattr(orca_client, name)
    made_by_the_client = name.endswith(("Stream", "Events"))
    exports[name] = parameters(None if made_by_the_client else kind)
    for member in set(dir(kind)) - set(dir(Exception)) - CALLED_BY_THE_CONNECTION:
        if not member.startswith("_"):
            exports[f"{name}.{member}"] = parameters(getattr(kind, member))
print(json.dumps(exports))
