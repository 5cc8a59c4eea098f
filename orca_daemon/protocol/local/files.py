"""Private, atomic and versioned files. Everything here blocks, so the daemon calls it in a thread."""

import contextlib
import os
import re
import sys
import tempfile
import time
from typing import TypeVar

import msgspec

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import storage_error

T = TypeVar("T")

# On Windows a folder inherits the home's access list. Given 0o700, Python would put in its place a list for
# "the owner", who after an elevated run is Administrators and not the user.
FOLDER_MODE = 0o777 if sys.platform == "win32" else 0o700

_WINDOWS_RETRIES = 40
_RETRY_SECONDS = 0.05


class DamagedFileError(OrcaError):
    """A stored file could not be understood, and has been set aside."""


class _Version(msgspec.Struct):
    version: int


def make_private_folder(path: str) -> None:
    os.makedirs(path, FOLDER_MODE, exist_ok=True)
    if sys.platform == "win32":
        from orca_daemon.protocol.local.windows_acl import restrict_to_owner

        restrict_to_owner(path)
    else:
        os.chmod(path, 0o700)


def write_private(path: str, data: bytes | memoryview, *, sync: bool = True) -> None:
    """Replace `path` whole or not at all. Without `sync` a power cut may undo the change."""
    folder = os.path.dirname(path)
    temporary = None
    try:
        os.makedirs(folder, FOLDER_MODE, exist_ok=True)
        descriptor, temporary = tempfile.mkstemp(prefix=f".orca-{os.getpid()}-", suffix=".tmp", dir=folder)
        with open(descriptor, "wb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(descriptor)
        _replace(temporary, path)
    except OSError as error:
        if temporary:
            with contextlib.suppress(OSError):
                os.unlink(temporary)
        raise storage_error(f"write {path}", error) from error


def remove_unfinished_writes(folder: str, *, shared: bool = False) -> None:
    """Remove the temporary files of writers that crashed.

    Older releases did not put their name on these, so in a `shared` folder theirs are left alone.
    """
    import psutil  # a one-shot CLI call does not need it

    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            if match := re.fullmatch(r"\.(?:orca-(\d{1,9})-)?.*\.tmp", name):
                writer = int(match[1] or 0)
                # Our own id was a crashed writer's too, as happens in a container.
                if (writer == os.getpid() or not psutil.pid_exists(writer)) if writer else not shared:
                    with contextlib.suppress(OSError):
                        os.unlink(os.path.join(folder, name))


def _replace(source: str, target: str) -> None:
    """Windows refuses while anyone has either file open, as a reader or a virus scanner does for a moment."""
    for _ in range(_WINDOWS_RETRIES if sys.platform == "win32" else 0):
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(_RETRY_SECONDS)
    return os.replace(source, target)


def set_aside(path: str, cause: object) -> DamagedFileError:
    """Move a damaged file out of the way, and return the error that names it."""
    aside = f"{path}.damaged-{time.time_ns() // 1_000_000}"
    with contextlib.suppress(OSError):
        os.replace(path, aside)
    return DamagedFileError("storage_failed", f"{path} was damaged ({cause}) and is set aside as {aside}.")


def read_versioned(path: str, kind: type[T], version: int) -> T | None:
    """Read a JSON file that has a top-level `version`; None if there is no such file.

    A newer version is refused with `incompatible_runtime`, and the file is left as it is.
    """
    try:
        with open(path, "rb") as file:
            data = file.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise storage_error(f"read {path}", error) from error
    try:
        check_version(path, msgspec.json.decode(data, type=_Version).version, version)
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise set_aside(path, error) from error


def check_version(what: str, found: int, known: int) -> None:
    if found > known:
        raise OrcaError(
            "incompatible_runtime",
            f"{what} is from a newer orca-daemon (version {found}; this one knows {known}) and is left "
            "as it is. Upgrade orca-daemon.",
        )
