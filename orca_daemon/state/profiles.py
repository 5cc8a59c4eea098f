"""The agents' profiles: those built in, and the files that the user adds or overrides them with."""

import asyncio
import os
import stat
from collections.abc import Callable, Sequence
from pathlib import Path

from orca_daemon import agents
from orca_daemon.agents import Profile, ProfileError, parse_profile
from orca_daemon.concurrency import Tasks

MAX_FILE_BYTES = 64 * 1024
MAX_FILES = 64

_Stamp = tuple[int, ...]  # changes when the file does


def builtin_profiles() -> list[Profile]:
    files = sorted(Path(agents.__file__).with_name("builtin").glob("*.toml"))
    return [parse_profile(file.stem, file.read_text("utf-8"), check=False) for file in files]


class Profiles:
    """`current` has the user's profiles first. `warnings` names each file that cannot be used."""

    def __init__(self, folder: str, on_change: Callable[[], None]) -> None:
        self._builtin = {profile.name: profile for profile in builtin_profiles()}
        self.current: Sequence[Profile] = list(self._builtin.values())
        self.warnings: list[str] = []
        self._folder = Path(folder)
        self._on_change = on_change
        self._files: dict[Path, tuple[_Stamp, Profile | str]] = {}  # each one's profile, or its warning
        self._lock = asyncio.Lock()
        self._tasks = Tasks()
        self._next_refresh: asyncio.Task[None] | None = None  # it has not begun to read yet

    async def refresh(self) -> None:
        """Read the files that have changed. All who ask meanwhile share the next reading."""
        self.refresh_soon()
        assert self._next_refresh
        await asyncio.shield(self._next_refresh)

    def refresh_soon(self) -> None:
        self._next_refresh = self._next_refresh or self._tasks.start(self._refresh())

    async def close(self) -> None:
        """Wait for the readings that are under way."""
        await self._tasks.join()

    async def _refresh(self) -> None:
        async with self._lock:
            self._next_refresh = None
            found = await asyncio.to_thread(self._read_folder)
        self.warnings = [item for item in found if isinstance(item, str)]
        own = {item.name: item for item in found if isinstance(item, Profile)}
        profiles = [*own.values(), *(item for name, item in self._builtin.items() if name not in own)]
        if profiles != self.current:
            self.current = profiles
            self._on_change()

    def _read_folder(self) -> list[Profile | str]:
        try:
            names = sorted(os.listdir(self._folder))
        except FileNotFoundError:
            return []
        except OSError as error:
            return [f"{self._folder} cannot be read: {error.strerror}."]
        # Editors keep their locks and backups in hidden files.
        paths = [self._folder / name for name in names if name.lower().endswith(".toml") and name[0] != "."]
        self._files = {path: self._read_if_changed(path) for path in paths[:MAX_FILES]}
        found = [item for _, item in self._files.values()]
        if len(paths) > MAX_FILES:
            found.append(f"{self._folder} has more than {MAX_FILES} profiles. The rest are not used.")
        return found

    def _read_if_changed(self, path: Path) -> tuple[_Stamp, Profile | str]:
        stamp: _Stamp = ()
        try:
            status = path.stat()
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if path in self._files and self._files[path][0] == stamp:
                return self._files[path]
            name = path.stem.lower()
            return stamp, parse_profile(name, _text_of(path, status), self._builtin.get(name))
        except OSError as error:
            return (), f"{path} cannot be used: {error.strerror}."
        except ProfileError as error:
            return stamp, f"{path} cannot be used: {error}."


def _text_of(path: Path, status: os.stat_result) -> str:
    if not stat.S_ISREG(status.st_mode):
        raise ProfileError("it is not a file")
    if status.st_size > MAX_FILE_BYTES:
        raise ProfileError(f"it is larger than {MAX_FILE_BYTES // 1024} KiB")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ProfileError(f"line {line} is not UTF-8") from None
