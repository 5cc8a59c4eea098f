"""The line that starts `command` or `argv` in a shell that is ready.

The line editor sees typed bytes before the parser does, and a Ctrl-U in an argument would run the rest as a
command. So only short printable text is typed; the rest goes in a private file that deletes itself.
"""

import ntpath
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field

from orca_daemon.launch.model import Typed
from orca_daemon.launch.shells import callers_path, dialects, quoting
from orca_daemon.launch.shells.dialects import Dialect
from orca_daemon.launch.shells.leading_path import convert_leading_program
from orca_daemon.launch.shells.scripts import as_unix_text, script
from orca_daemon.protocol.errors import OrcaError

# Some shells leave signals ignored in a program that they exec, and sh cannot undo that. GNU env can, so
# where it exists the script starts itself a second time through it.
_RESET_SIGNALS = (
    '[ $# = 0 ] && env --default-signal true 2>/dev/null && exec env --default-signal /bin/sh "$0" again\n'
)


@dataclass(slots=True)
class FirstLine:
    """Builds that line, and collects the files that it needs."""

    dialect: Dialect
    platform: str
    folder: str
    then_exit: bool
    files: dict[str, str] = field(default_factory=dict)

    def command(self, text: str) -> str:
        return self._text(convert_leading_program(text, self.dialect.path))

    def path_first(self, path: str) -> str:
        """The line that puts the caller's PATH in front, in a shell that has no hook of ours to do so."""
        return self._sourced(callers_path.script(self.dialect, path), "path")

    def _text(self, text: str) -> str:
        if self.then_exit:
            return self._and_exit(text)
        # In a typed line, `!` would start a history expansion, even between double quotes.
        return text if quoting.is_typeable(text) and "!" not in text else self._sourced(text)

    def argv(self, argv: Sequence[str], *, keep_scrollback: bool = False) -> str:
        return self.dialect.clearing(keep_scrollback=keep_scrollback) + self._launch(argv)

    def _launch(self, argv: Sequence[str]) -> str:
        dialect = self.dialect
        line = dialect.command_line(argv)
        if self.platform == "win32" and dialect is not dialects.WSL:
            return self._text(line)
        if not self._can_type(argv, line):
            return self._through_sh(argv)
        if not self.then_exit:
            return line
        # To report the signal that ended the program, the program must replace the shell with `exec`. But the
        # name may be the user's alias or function, which cannot be exec'd, so the shell checks first.
        if dialect.exec_program and quoting.is_plain_name(argv[0]) and "/" not in argv[0]:
            first = dialect.exec_program.format(name=argv[0], exec=dialect.exec.format(line))
            return self._and_exit(line, first)
        return self._through_sh(argv)

    def _can_type(self, argv: Sequence[str], line: str) -> bool:
        if self.dialect.source is None:  # a shell that we do not know, so we cannot quote for it
            return False
        # A distro's shell may be fish, which reads a backslash in single quotes differently from the others.
        if self.dialect is dialects.WSL and any("\\" in word for word in argv):
            return False
        return quoting.is_typeable(line) and "--%" not in argv  # PowerShell drops that word, even quoted

    def _file(self, name: str) -> tuple[str, str]:
        """A path to write, and the same path as the shell names it."""
        path = (ntpath if self.platform == "win32" else posixpath).join(self.folder, name)
        return path, self.dialect.path(path)

    def _through_sh(self, argv: Sequence[str]) -> str:
        """Put the arguments in a script for /bin/sh, whose quoting we know, and return the line to run it."""
        path, seen = self._file("argv.sh")
        words = " ".join(map(quoting.quote_posix, argv))
        reset = _RESET_SIGNALS if self.then_exit and self.dialect.exec_ignores_signals else ""
        self.files[path] = f"{reset}{dialects.SH.remove.format(quoting.spell_posix(seen))}\nexec {words}\n"
        line = f"/bin/sh {self.dialect.spell(seen)}"
        return self.dialect.exec.format(line) if self.then_exit else line

    def _sourced(self, text: str, name: str = "command") -> str:
        """Put the text in a file, and return the line that has the shell itself run it."""
        if self.dialect.source is None:
            raise self._unknown_language()
        path, seen = self._file(name + self.dialect.suffix)
        spelled = self.dialect.spell(seen)
        self.files[path] = f"{self.dialect.remove.format(spelled)}\n{text}\n"
        return self.dialect.source.format(spelled)

    def _and_exit(self, text: str, first: str = "") -> str:
        """Return a line that runs `first`, then the text, and then ends the shell with the text's status."""
        if self.dialect.exit_script is None:
            raise self._unknown_language()
        if self.dialect is dialects.NU:
            outer = self._sourced(script(self.dialect.exit_script, command=self._sourced(text)), "exit")
            return f"exec $nu.current-exe --login --commands {self.dialect.spell(outer)}"
        return self._sourced(script(self.dialect.exit_script, first=first, command=self.dialect.quote(text)))

    @staticmethod
    def _unknown_language() -> OrcaError:
        return OrcaError(
            "unsupported",
            "This shell's language is not known, so a command must be one short line of printable ASCII "
            "without '!', and cannot use exitWithCommand. Pass argv, or set terminal.shell to another shell.",
        )


def reword_launch(
    planned: str,
    shell: str,
    folder: str,
    *,
    argv: Sequence[str],
    command: str | None,
    then_exit: bool,
    path: str,
    keep_scrollback: bool = False,
) -> Typed | None:
    """The line for `shell`, which has replaced a shell of the `planned` dialect on Linux or macOS.

    None if the planned line will do, or if there is no better one.
    """
    before, dialect = dialects.BY_NAME.get(planned, dialects.OTHER), dialects.classify(shell, "linux")
    same = (before.suffix, before.source) == (dialect.suffix, dialect.source)
    if (same and not path) or not (argv or command):
        return None
    first = FirstLine(dialect, "linux", folder, then_exit)
    try:
        if argv:
            line = first.argv(argv, keep_scrollback=keep_scrollback)
        else:
            line = first.command(as_unix_text(command or ""))
    except OrcaError:
        return None
    if path and dialect.source:
        line = f"{first.path_first(path)}; {line}"
    return Typed(" " + line, first.files)
