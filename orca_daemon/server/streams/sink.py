"""What a stream needs of its connection."""

from typing import Protocol

from msgspec import Struct


class Sink(Protocol):
    """The methods that wait raise ConnectionError once the connection has closed."""

    @property
    def ready(self) -> bool:
        """It is open and not backed up. Only then may the two `write` methods be called."""

    def write_binary(self, frame: bytes) -> None: ...

    def write_notification(self, method: str, params: Struct) -> None: ...

    async def notify(self, method: str, params: Struct) -> None:
        """Send a small notification, and wait until the connection is `ready` again."""

    async def drained(self) -> None:
        """Wait until it is `ready`."""
