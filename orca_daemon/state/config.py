"""Reading and editing `config.toml`, which the user also edits by hand."""

import asyncio
import difflib
import functools
import os
import tomllib
from collections.abc import Callable
from typing import Any

import msgspec

from orca_daemon.concurrency import Tasks
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.files import write_private
from orca_daemon.state.settings import Settings

KEYS = [f"{section}.{name}" for section, names in msgspec.to_builtins(Settings()).items() for name in names]


def read_settings(path: str) -> Settings:
    return _parse(path, _read(path)[0])


def _broken(path: str, cause: object) -> OrcaError:
    return OrcaError("invalid_argument", f"{path} cannot be used: {cause}. Correct the file and try again.")


def _read(path: str) -> tuple[str, str]:
    """Return the text with LF line ends, and the line end that the file uses."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read(), "\r\n" if file.newlines == "\r\n" else "\n"
    except FileNotFoundError:
        return "", "\n"
    except OSError as error:
        raise _broken(path, error.strerror) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _broken(path, f"line {line} is not UTF-8") from error


def _table(path: str, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text + "\n")  # so that an error in the last line has a line number too
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _broken(path, error) from error


@functools.lru_cache(maxsize=1)
def _parse(path: str, text: str) -> Settings:
    try:
        return _validate(_table(path, text))
    except ValueError as error:
        raise _broken(path, error) from error


def _check_key(key: str) -> None:
    if key not in KEYS:
        close = difflib.get_close_matches(key[:80], KEYS, n=1, cutoff=0.5)
        hint = f"the nearest is {close[0]}" if close else f"there are {', '.join(KEYS)}"
        raise ValueError(f"{key[:80]!r} is not a setting; {hint}")


def _validate(table: dict[str, Any]) -> Settings:
    for section, names in table.items():
        for key in [f"{section}.{name}" for name in names] if isinstance(names, dict) else [section]:
            _check_key(key)
    try:
        return msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        raise ValueError(str(error).replace("`$.", "`")) from error


def _edit(path: str, key: str, value: object) -> Settings:
    import tomlkit  # slow to import, and seldom needed

    text, line_end = _read(path)
    table = _table(path, text)
    section, _, name = key.partition(".")
    document = tomlkit.parse(text)
    try:
        if not isinstance(table.get(section, {}), dict):
            raise _broken(path, f"{section!r} must be a section")
        # Removing a key that is no setting is allowed, because that repairs the file.
        if value is None and name in table.get(section, {}):
            del document.setdefault(section, {})[name]
        else:
            _check_key(key)
            if value is not None:
                _validate({section: {name: value}})
                document.setdefault(section, {})[name] = value
    except ValueError as error:
        raise OrcaError("invalid_argument", f"Nothing was changed: {error}.") from error
    text = document.as_string()
    settings = _parse(path, text)
    # The real path, so that a link into a dotfiles repository stays a link.
    write_private(os.path.realpath(path), text.replace("\n", line_end).encode())
    return settings


class Config:
    """`current` is the last good reading; `on_change` hears of each new one."""

    def __init__(self, path: str, current: Settings, on_change: Callable[[Settings], None]) -> None:
        self.path = path
        self.current = current
        self._on_change = on_change
        self._lock = asyncio.Lock()
        self._tasks = Tasks()
        self._next_load: asyncio.Task[Settings] | None = None  # it has not begun to read yet

    async def load(self) -> Settings:
        """Read the file. All who ask meanwhile share the next reading, so a flood of them forms no queue."""
        self._next_load = self._next_load or self._tasks.start(self._load())
        return await asyncio.shield(self._next_load)

    async def set(self, key: str, value: object) -> Settings:
        """Store one setting, even if the caller leaves. None restores its default."""
        return await self._tasks.complete(self._set(key, value))

    async def close(self) -> None:
        """Wait for the readings and changes that are under way."""
        await self._tasks.join()

    async def _load(self) -> Settings:
        async with self._lock:
            self._next_load = None
            return self._adopt(await asyncio.to_thread(read_settings, self.path))

    async def _set(self, key: str, value: object) -> Settings:
        async with self._lock:
            return self._adopt(await asyncio.to_thread(_edit, self.path, key, value))

    def _adopt(self, settings: Settings) -> Settings:
        if settings != self.current:
            self.current = settings
            self._on_change(settings)
        return settings
