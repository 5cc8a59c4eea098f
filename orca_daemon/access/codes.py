"""One-time codes, and the limit on guessing them. Both are forgotten at a restart."""

import contextlib
import math
import secrets
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from orca_daemon.access.tokens import digest
from orca_daemon.protocol.errors import OrcaError

CODE_SECONDS = 300
MAX_CODES = 256
MAX_GUESSES = 8
GUESS_SECONDS = 60
MAX_GUESSERS = 1024


class Grant(NamedTuple):
    scope: str
    name: str | None  # for the device
    expires: float  # on the wall clock, which unlike the monotonic one runs on while a laptop sleeps


class _Guesses(NamedTuple):
    wrong: int
    until: float


class Codes:
    def __init__(self) -> None:
        self._grants: dict[str, Grant] = {}
        self._guesses: dict[str, _Guesses] = {}

    def create(self, scope: str, name: str | None = None) -> tuple[str, datetime]:
        """Return a secret that is worth a token of this scope, and when it expires."""
        now = time.time()
        self._grants = {key: grant for key, grant in self._grants.items() if grant.expires > now}
        if len(self._grants) >= MAX_CODES:
            raise OrcaError(
                "limit_exceeded", f"The limit is {MAX_CODES} unused codes. Wait for some to expire."
            )
        # Behind a proxy everyone has one address, so a stranger's guesses must not bar the owner's next try.
        self._guesses.clear()
        secret = secrets.token_hex(16)
        self._grants[digest(secret)] = Grant(scope, name, now + CODE_SECONDS)
        return secret, datetime.fromtimestamp(now + CODE_SECONDS, UTC)

    def withdraw(self, secret: str) -> bool:
        """Say whether the code would still have worked."""
        grant = self._grants.pop(digest(secret), None)
        return grant is not None and grant.expires > time.time()

    @contextlib.contextmanager
    def redeem(self, secret: str, *, local: bool) -> Iterator[Grant]:
        """Yield what the code is worth. The code is used up, unless the block raises an OrcaError."""
        key = digest(secret)
        grant = self._grants.pop(key, None)
        if grant is None or grant.expires <= time.time():
            raise OrcaError(
                "unauthorized",
                f"That code is wrong, used or expired: it works once, for {CODE_SECONDS // 60} minutes. "
                "Get a new one with `orca pair` or `orca ui`.",
            )
        if grant.scope == "owner" and not local:
            raise OrcaError(
                "unauthorized",
                "A link from `orca ui` works only on the daemon's own machine. Use `orca pair`.",
            )
        try:
            yield grant
        except OrcaError:
            self._grants[key] = grant
            raise

    @contextlib.contextmanager
    def attempt(self, source: str) -> Iterator[None]:
        """Refuse a source that has guessed too often, and count this try unless the block succeeds."""
        now = time.monotonic()
        guesses = self._guesses.get(source)
        if guesses is None or guesses.until <= now:
            guesses = _Guesses(0, now + GUESS_SECONDS)
        if guesses.wrong >= MAX_GUESSES:
            seconds = math.ceil(guesses.until - now)
            raise OrcaError(
                "limit_exceeded",
                f"Too many wrong codes: the limit is {MAX_GUESSES} in {GUESS_SECONDS} seconds. "
                f"Try again in {seconds} seconds, or get a new code.",
                retryAfter=seconds,
            )
        try:
            yield
        except OrcaError as error:
            if error.code in ("unauthorized", "invalid_argument"):
                self._guesses[source] = guesses._replace(wrong=guesses.wrong + 1)
                if len(self._guesses) > MAX_GUESSERS:
                    del self._guesses[next(iter(self._guesses))]
            raise
