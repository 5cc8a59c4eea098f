"""Base classes for everything on the wire.

Results type their enumerations as `str`, so that a client tolerates a value added later.
"""

from typing import Annotated

from msgspec import Meta, Struct

from orca_daemon.protocol.wire import MAX_COLS, MAX_ROWS


def doc(text: str) -> Meta:
    return Meta(description=text)


class Params(Struct, rename="camel", forbid_unknown_fields=True, omit_defaults=True):
    """No parameters."""


class Result(Struct, rename="camel"):
    """An empty object."""


Cols = Annotated[int, Meta(ge=1, le=MAX_COLS, description="Width in cells.")]
Rows = Annotated[int, Meta(ge=1, le=MAX_ROWS, description="Height in cells.")]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Name = Annotated[str, Meta(min_length=1, max_length=256)]
Handle = Annotated[str, Meta(min_length=1, description="A handle, an assigned title or a unique prefix.")]
Warnings = Annotated[list[str], doc("What the caller should know although the call succeeded.")]
