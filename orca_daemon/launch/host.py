"""The facts about a host that the planner may ask for, and the real host's answers."""

import logging
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Protocol

log = logging.getLogger(__name__)

PROBE_SECONDS = 5
WSL_BOOT_SECONDS = 30  # a probe inside a distro may have to start it first
_HEAD_BYTES = 8192


class Host(Protocol):
    platform: str  # `linux`, `darwin` or `win32`
    environ: Mapping[str, str]
    home: str
    python: str  # the interpreter that runs the daemon
    is_service: bool  # a service manager started the daemon, and not somebody's shell
    arg_max: int  # POSIX: the bytes that one program's arguments and environment may take together

    def is_file(self, path: str) -> bool: ...

    def is_program(self, path: str) -> bool: ...

    def real_path(self, path: str) -> str: ...

    def read_head(self, path: str) -> str:
        """The start of a file, or nothing if it cannot be read."""

    def folder_problem(self, path: str) -> str | None:
        """Why no process can start in `path`, if none can."""

    def output_of(self, argv: Sequence[str], seconds: float, *, remember: bool = False) -> bytes | None:
        """What a probe prints, or None if it fails or is too slow. `remember` runs it only once."""

    def log_once(self, message: str) -> None: ...


class LocalHost:
    def __init__(self, environ: Mapping[str, str] = os.environ, *, is_service: bool = False) -> None:
        self.is_service = is_service
        self.platform: str = sys.platform
        self.environ: Mapping[str, str] = dict(environ)
        self.home = os.path.expanduser("~")
        self.python = sys.executable
        self.arg_max = 0
        if sys.platform != "win32":
            self.arg_max = os.sysconf("SC_ARG_MAX")
        self._outputs: dict[tuple[str, ...], bytes | None] = {}
        self._logged: set[str] = set()

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def is_program(self, path: str) -> bool:
        return os.path.isfile(path) and os.access(path, os.X_OK)

    def real_path(self, path: str) -> str:
        return os.path.realpath(path)

    def read_head(self, path: str) -> str:
        try:
            with open(path, encoding="utf-8", errors="replace") as file:
                return file.read(_HEAD_BYTES)
        except OSError:
            return ""

    def folder_problem(self, path: str) -> str | None:
        try:
            os.stat(path)
        except FileNotFoundError:
            return "does not exist"
        except OSError as error:
            return f"cannot be reached ({error.strerror})"
        if not os.path.isdir(path):
            return "is not a folder"
        return None if os.access(path, os.X_OK) else "may not be entered by the daemon's user"

    def output_of(self, argv: Sequence[str], seconds: float, *, remember: bool = False) -> bytes | None:
        key = tuple(argv)
        if key in self._outputs:
            return self._outputs[key]
        # PowerShell 7's module path breaks 5.1's own modules, and WSL_UTF8 changes what wsl.exe prints.
        env = {k: v for k, v in self.environ.items() if k.upper() not in ("PSMODULEPATH", "WSL_UTF8")}
        try:
            output = subprocess.run(
                argv,
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=seconds,
                check=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ).stdout
        except (OSError, subprocess.SubprocessError):
            output = None
        if remember:
            self._outputs[key] = output
        return output

    def log_once(self, message: str) -> None:
        if message not in self._logged:
            self._logged.add(message)
            log.warning("%s", message)
