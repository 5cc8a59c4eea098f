"""Finding the terminal that a caller means: by its title, else by the start of its handle."""

from collections.abc import Collection, Sequence

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.terminals.storage.record import Record

HANDLE_PREFIX = "term_"
_TITLES_KEPT = 4096


class Names:
    """A name that was meant as a title must not pick another terminal once its own has gone. So a prefix has
    to go beyond what all handles share, and a title that looks like one is remembered as a title.
    """

    def __init__(self) -> None:
        self._lookalikes: dict[str, None] = {}

    def note(self, title: str | None) -> None:
        if title and title.startswith(HANDLE_PREFIX):
            self._lookalikes[title] = None
            if len(self._lookalikes) > _TITLES_KEPT:
                del self._lookalikes[next(iter(self._lookalikes))]

    def resolve(
        self,
        name: str,
        records: Sequence[Record],
        closing: Collection[str | None],
        restarting: Collection[str],
    ) -> str:
        """Return the handle. `closing` has the titles of those being closed, and `restarting` has handles."""
        titled = [record for record in records if record.title == name]
        handles = [record.handle for record in titled if record.status == "running"]
        handles = handles or [record.handle for record in titled if record.handle in restarting]
        # A close takes up to seconds, and one that is repeated meanwhile does not mean an older namesake.
        if titled and not handles and name not in closing:
            handles = [max(reversed(titled), key=lambda record: record.started_at).handle]
        if not handles and name.startswith(HANDLE_PREFIX) and name not in self._lookalikes:
            handles = [record.handle for record in records if record.handle.startswith(name)]
            if name == HANDLE_PREFIX and len(handles) == 1:
                handles = []
        if len(handles) == 1:
            return handles[0]
        if not handles:
            raise OrcaError("terminal_not_found", f"No terminal is called {name[:80]!r}. List them to see.")
        listed = ", ".join(handles[:8]) + (", ..." if len(handles) > 8 else "")
        raise OrcaError("invalid_argument", f"{name[:80]!r} is ambiguous: it fits {listed}. Use a handle.")
