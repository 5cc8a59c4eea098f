"""Finding the daemon that a caller means."""

import json
import os
import sys

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home

CONNECT_SECONDS = 10.0


class Target:
    """Where a daemon listens, and the credential for it."""

    def __init__(
        self, url: str, token: str | None, fingerprint: str | None = None, socket_path: str | None = None
    ) -> None:
        self.url = url.strip().rstrip("/").removesuffix("/rpc")
        self.token = token and token.strip()
        self.fingerprint = fingerprint and fingerprint.lower().replace(":", "")
        self.socket_path = socket_path
        # Both go into an HTTP head, where a space or a line break would change its meaning.
        if not self.url.startswith(("http://", "https://")) or not _is_one_word(self.url):
            raise OrcaError("invalid_argument", f"{url!r} is not an http:// or https:// address.")
        if self.token and not _is_one_word(self.token):
            raise OrcaError("invalid_argument", "The token has a character that no token has. Copy it again.")
        self.tls = self.url.startswith("https://")
        if self.fingerprint and not (self.tls and _is_sha256(self.fingerprint)):
            raise OrcaError("invalid_argument", "A fingerprint is SHA-256 in hex, for an https:// address.")

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    @property
    def address(self) -> str:
        """How a message names it."""
        return self.socket_path or self.url


def _is_one_word(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text


def _is_sha256(text: str) -> bool:
    return len(text) == 64 and not text.strip("0123456789abcdef")


def named_target(home: Home, environment: str | None) -> Target | None:
    """Return the daemon that an environment or `ORCA_URL` names; None means the home's own."""
    if environment is None:
        environment = os.environ.get("ORCA_ENVIRONMENT")
    if environment:
        from orca_daemon.protocol.local.environments import find_environment

        saved = find_environment(home, environment)
        return Target(saved.url, saved.token, saved.fingerprint)
    if url := os.environ.get("ORCA_URL"):
        # The owner's token is never a default: it must not travel to whatever the variable names.
        if not (token := os.environ.get("ORCA_TOKEN")):
            raise OrcaError("invalid_argument", "ORCA_URL is set without ORCA_TOKEN. Set both or neither.")
        return Target(url, token)
    return None


def _read_runtime(home: Home) -> tuple[str, str, int] | None:
    try:
        with open(home.runtime_file, "rb") as file:
            runtime = json.load(file)
        return str(runtime["url"]), str(runtime["token"]), int(runtime["pid"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def local_target(home: Home) -> Target:
    """Return the home's own daemon, which may have stopped since it wrote `runtime.json`."""
    if runtime := _read_runtime(home):
        url, token, pid = runtime
        if sys.platform != "win32":
            return Target("http://localhost", token, socket_path=home.socket_path())
        # After a crash anyone may hold the port, and must not be handed the token.
        if _is_author(pid, home.runtime_file):
            return Target(url, token)
    raise OrcaError("runtime_unavailable", f"No daemon is running in {home.folder}. Run `orca serve`.")


def browsers_target(home: Home) -> Target:
    """Return the address at which the home's own daemon serves the UI, with no token."""
    runtime = _read_runtime(home)
    return Target(runtime[0], None) if runtime else local_target(home)


def _is_author(pid: int, path: str) -> bool:
    """Whether `pid` is still the process that wrote `path`, and not a later one that was given its id."""
    import psutil

    try:
        return psutil.Process(pid).create_time() <= os.path.getmtime(path) + 1
    except (psutil.Error, OSError):
        return False


def is_local(home: Home, named: Target | None) -> bool:
    """Whether the daemon sees the caller's files. A loopback address may be a tunnel or a container."""
    runtime = named and _read_runtime(home)
    return named is None or bool(runtime and runtime[:2] == (named.url, named.token))
