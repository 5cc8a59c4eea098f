"""The Python client of orca-daemon. Only the names in `__all__` are public."""

from importlib import import_module

from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orca_client._async import AsyncClient
    from orca_client._events import AsyncEvents
    from orca_client._feed import LinkChanged
    from orca_client._stream import AsyncStream
    from orca_client._sync import Client, Events, Stream
    from orca_daemon.protocol.commands import Command
    from orca_daemon.protocol.streams import Changed, Ended, Exited, InputRejected, Output, Reset, Resized
    from orca_daemon.protocol.terminals import Program, Startup, Terminal

__all__ = [
    "AsyncClient",
    "AsyncEvents",
    "AsyncStream",
    "Changed",
    "Client",
    "Command",
    "Ended",
    "Events",
    "Exited",
    "InputRejected",
    "LinkChanged",
    "OrcaError",
    "Output",
    "Program",
    "Reset",
    "Resized",
    "Startup",
    "Stream",
    "Terminal",
]

_SOURCES = {
    "orca_client._async": ("AsyncClient",),
    "orca_client._events": ("AsyncEvents",),
    "orca_client._feed": ("LinkChanged",),
    "orca_client._stream": ("AsyncStream",),
    "orca_client._sync": ("Client", "Events", "Stream"),
    "orca_daemon.protocol.commands": ("Command",),
    "orca_daemon.protocol.streams": (
        "Changed",
        "Ended",
        "Exited",
        "InputRejected",
        "Output",
        "Reset",
        "Resized",
    ),
    "orca_daemon.protocol.terminals": ("Program", "Startup", "Terminal"),
}

if not TYPE_CHECKING:  # a checker that saw this would accept any misspelt name

    def __getattr__(name: str) -> object:
        """Import on first use, so that naming `OrcaError` or an event type does not load aiohttp."""
        for module, names in _SOURCES.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
