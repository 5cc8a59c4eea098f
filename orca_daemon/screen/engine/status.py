"""What a program says about itself: title, folder, progress and the bell."""

import re
from urllib.parse import unquote

import msgspec

MAX_TITLE_LENGTH = 1024
MAX_TITLE_STACK = 10
MAX_FOLDER_LENGTH = 4096

_FOLDER_URL = re.compile(r"(file|kitty-shell-cwd)://[^/]*(/.*)")
_DRIVE = re.compile(r"/[A-Za-z]:(?:[/\\]|$)")
_CONEMU_COMMAND = re.compile(r"(1[0-2]|[1-9])(?:;|$)(.*)")
_WORKING = ("1", "3")  # a percentage, and "indeterminate"; the others are done, failed and paused


class Status(msgspec.Struct):
    title: str | None = None
    titles: list[str | None] = msgspec.field(default_factory=list)
    cwd: str | None = None
    progress_active: bool = False
    attention: bool = False  # the bell has rung

    def set_title(self, title: str) -> None:
        self.title = title[:MAX_TITLE_LENGTH] or None

    def push_title(self) -> None:
        self.titles.append(self.title)
        del self.titles[:-MAX_TITLE_STACK]

    def pop_title(self) -> None:
        if self.titles:
            self.title = self.titles.pop()

    def set_folder(self, url: str) -> None:
        """OSC 7. Not `urlsplit`: many shells leave "#" and "?" in a path unescaped."""
        if match := _FOLDER_URL.match(url):
            path = unquote(match[2]) if match[1] == "file" else match[2]
            if len(path) <= MAX_FOLDER_LENGTH and "\0" not in path:
                self.cwd = path[1:] if _DRIVE.match(path) else path

    def take_conemu_command(self, argument: str) -> bool:
        """OSC 9 is iTerm2's notification, unless it starts with the number of a ConEmu command."""
        command = _CONEMU_COMMAND.match(argument)
        if command and command[1] == "4":
            self.progress_active = command[2].partition(";")[0] in _WORKING
        return command is not None
