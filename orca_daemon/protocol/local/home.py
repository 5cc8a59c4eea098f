"""Where the settings and the state live.

This uses `os.path` because importing `pathlib` is a measurable part of a one-shot CLI call.
"""

import contextlib
import errno
import os
import stat
import sys
import zlib

from orca_daemon.protocol.errors import OrcaError

SERVICE_FILE = "service.json"
_APP = "orca-daemon"
_MAX_SOCKET_PATH = 103  # macOS's limit, the lowest

_REMEDIES = {
    errno.EROFS: "Make it writable, or set ORCA_HOME to a folder that is.",
    errno.EACCES: "Check its owner and permissions, or set ORCA_HOME to a folder that you can write to.",
    errno.ENOSPC: "Free some space there.",
    errno.EMFILE: "Close some terminals or connections, or raise `ulimit -n`.",
}


def storage_error(action: str, error: OSError) -> OrcaError:
    """Give the cause and the remedy of a failure to do `action`, such as "write /some/file"."""
    remedy = _REMEDIES.get(error.errno or 0, "Check its free space and permissions.")
    return OrcaError("storage_failed", f"Could not {action}: {error.strerror or error}. {remedy}")


def file_id(path: str) -> tuple[int, int] | None:
    """Tell a file that is held open from a later one at the same path. None if there is none."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_dev, found.st_ino


def _as_others_see_it(folder: str) -> str:
    """Windows keeps what the Microsoft Store's Python writes under AppData in a folder of that package.

    A shell finds its launch files only by that real path, which is known once the folder exists.
    """
    with contextlib.suppress(OSError):  # whoever writes there reports it
        os.makedirs(folder, exist_ok=True)
    return os.path.realpath(folder)


class Home:
    def __init__(self, folder: "str | os.PathLike[str] | None" = None) -> None:
        """Use `folder`, else `ORCA_HOME`, else the platform's usual folders."""
        folder = folder or os.environ.get("ORCA_HOME")
        if folder:
            self.folder = config_folder = os.path.abspath(os.path.expanduser(folder))
        else:
            import platformdirs

            self.folder = platformdirs.user_state_dir(_APP, appauthor=False)
            config_folder = platformdirs.user_config_dir(_APP, appauthor=False)
            if sys.platform == "win32":
                self.folder = config_folder = _as_others_see_it(self.folder)
        self.config_file = os.path.join(config_folder, "config.toml")
        self.profiles_folder = os.path.join(config_folder, "agents")
        self.runtime_file = self.path("runtime.json")
        self.lock_file = self.path("daemon.lock")  # see `HomeLock`
        self.log_file = self.path("logs", "daemon.log")

    def path(self, *parts: str) -> str:
        return os.path.join(self.folder, *parts)

    @property
    def has_service(self) -> bool:
        """Whether systemd or launchd starts the daemon, so that it inherits nothing from any caller."""
        return os.path.exists(self.path(SERVICE_FILE))

    def socket_path(self, name: str = "daemon") -> str:
        """Name a Unix socket. A home too deep to hold one gets a private folder under /tmp."""
        path = os.path.join(os.path.realpath(self.folder), f"{name}.sock")
        encoded = os.fsencode(path)
        if sys.platform == "win32" or len(encoded) <= _MAX_SOCKET_PATH:
            return path
        # Not TMPDIR: the daemon and a client must agree whatever their environments are.
        folder = f"/tmp/{_APP}-{os.getuid()}"
        try:
            os.makedirs(folder, 0o700, exist_ok=True)
            found = os.lstat(folder)
        except OSError as error:
            raise storage_error(f"make {folder} for the sockets of a deep home", error) from error
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
            raise OrcaError(
                "runtime_unavailable",
                f"{folder} is not private to you. Remove it, or set ORCA_HOME to a shorter path.",
            )
        return f"{folder}/{zlib.crc32(encoded):08x}{zlib.adler32(encoded):08x}-{name}.sock"
