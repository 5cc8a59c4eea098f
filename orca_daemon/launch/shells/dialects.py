"""How shells differ: one `Dialect` for each. In its templates, `{}` stands for a quoted path.

A terminal can outlive an upgrade. Its record holds the dialect's name, and its shell holds the functions that
the old hook defined. So a name must keep its meaning, and `run` must keep working with the old functions.
"""

import ntpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from orca_daemon.launch import paths
from orca_daemon.launch.shells import quoting


@dataclass(frozen=True, slots=True)
class RunLines:
    """How this shell takes a `terminal.run`. A backslash keeps a user's alias from standing in for `eval`."""

    # The lines for the hook of an earlier release. `{name}` tags the marks; `{}` is the command or its file.
    old_from_file: str
    old_inline: str | None = None
    key: bytes = b"\x1b[24;8~"  # Ctrl-Alt-Shift-F12, which no line editor binds by itself
    ask: str | None = None  # the line that calls the hook where no line editor can
    escape: str = "%"  # what comes before the two hex digits of a byte
    end: str = ""  # what follows the message, for a hook that reads a whole line
    no_op: str = "true"
    # If not, the shell prints its own marks, also around the key's handler, and the hook only announces them.
    tags_marks: bool = True


@dataclass(frozen=True, slots=True)
class Dialect:
    name: str
    flags: tuple[str, ...] = ()
    login: tuple[str, ...] = ("--login",)  # the flags for a login shell, which come before all others

    quote: Callable[[str], str] = quoting.quote_posix
    spell: Callable[[str], str] = quoting.spell_posix
    path: Callable[[str], str] = str  # a path of the host's, as this shell names it
    call: str = ""  # the prefix that makes the shell run a quoted word, and not print it
    clear: str = "clear; "
    clear_screen: str = r"printf '\033[H\033[2J'; "  # unlike `clear`, it spares the scrollback

    suffix: str = ".sh"
    source: str | None = ". {}"
    remove: str = "command -p rm -f {}"
    exec: str = "exec {}"  # here `{}` is a program and its arguments
    exec_ignores_signals: bool = False  # signals that the shell ignores stay ignored in the program
    # Runs `{exec}` if `{name}` is a program, and nothing if it is an alias, a function or a builtin.
    exec_program: str | None = "case $(command -v {name}) in /*) {exec} ;; esac"
    exit_script: str | None = "exit.sh"

    hook: str | None = None  # the script that adds prompt marks
    start: str | None = None  # the start-up file that holds it, if that must load the user's too
    hook_file: str = "marks.sh"  # its name in the terminal's folder
    hook_flags: tuple[str, ...] = ()  # `{source}` is the command that loads it, `{file}` its path
    hook_variable: str | None = None  # `ENV` or `ZDOTDIR`, where flags cannot load it
    run: RunLines | None = None

    @property
    def is_powershell(self) -> bool:
        return self.suffix == ".ps1"

    def clearing(self, *, keep_scrollback: bool) -> str:
        """What goes before a launch's argv, so that the line does not stay on the screen."""
        return self.clear_screen if keep_scrollback else self.clear

    def command_line(self, argv: Sequence[str]) -> str:
        # Arguments are quoted even when plain, or zsh's global aliases and fish's abbreviations expand them.
        program, *arguments = argv
        bare = not self.call and quoting.is_plain_name(program)
        return " ".join([program if bare else self.call + self.quote(program), *map(self.quote, arguments)])


SH = Dialect("sh", login=("-l",), hook="marks.sh", hook_variable="ENV")
# With both -s and -c, dash runs the command and then turns interactive. ENV would also load the hook, but a
# profile may set ENV to something else.
DASH = replace(SH, name="dash", hook_flags=("-s", "-c", "{source}"), hook_variable=None)
KSH = replace(
    SH,
    name="ksh",
    login=("--login",),
    # While its input is a terminal, ksh refuses to exec if a startup file has left a job running.
    exec="""exec /bin/sh -c 'exec "$@" <&9 9<&-' sh {} 9<&0 </dev/null""",
    exec_ignores_signals=True,
)
BASH = Dialect(
    "bash",
    hook="hook.bash",
    start="start.bash",
    hook_flags=("--posix",),
    hook_variable="ENV",
    run=RunLines(
        old_from_file=r'__orca_run {name} {}; \eval -- "$__orca_text"; {{ __orca_end; }} 2>&-',
        old_inline=r"__orca_run {name}; \eval -- {}; {{ __orca_end; }} 2>&-",
        ask=(
            r'__orca_ask "$_" && __orca_pass "$_"; \eval -- "$__orca_text"; '
            '{ __orca_end "${__orca_last-$_}" && __orca_pass "$_"; } 2>/dev/null'
        ),
        escape=r"\x",
    ),
)
APPLE_BASH = replace(
    BASH, start="start_late.bash", hook_flags=("--noprofile",), hook_variable="PROMPT_COMMAND"
)
GIT_BASH = replace(BASH, name="git-bash", path=paths.for_git_bash)
ZSH = Dialect(
    "zsh",
    hook="marks.zsh",
    start="start.zsh",
    hook_file=".zshenv",
    hook_variable="ZDOTDIR",
    run=RunLines(
        old_from_file=(
            r'__orca_run {name} {}; {{ \eval -- "$__orca_text"; }} always {{ {{ __orca_end; }} 2>&-; }}'
        ),
        old_inline=r"__orca_run {name}; {{ \eval -- {}; }} always {{ {{ __orca_end; }} 2>&-; }}",
        ask=r'__orca_ask && :; \eval -- "$__orca_text"',
        escape=r"\x",
    ),
)
FISH = Dialect(
    "fish",
    login=("-l",),
    quote=quoting.quote_fish,
    spell=quoting.spell_fish,
    suffix=".fish",
    source="source {}",
    remove="/bin/sh -c 'command -p rm -f \"$0\"' {}",
    # fish refuses to exec while it has a job, and in a new home it starts one by itself.
    exec="jobs -q; and disown (jobs -p) 2>/dev/null; exec {}",
    exec_program="if not functions -q {name}; and command -q {name}; {exec}; end",
    exit_script="exit.fish",
    hook="marks.fish",
    hook_file="marks.fish",
    hook_flags=("-C", "{source}"),
    run=RunLines(
        old_from_file="__orca_run {name} {}; eval $__orca_text; __orca_end",
        old_inline="__orca_run {name}; eval {}; __orca_end",
        end="\n",
    ),
)
NU = Dialect(
    "nu",
    login=("-l",),
    quote=quoting.quote_nu,
    spell=quoting.spell_nu,
    call="^",
    clear_screen=r'print -n "\e[H\e[2J"; ',
    suffix=".nu",
    source="source {}",
    remove="rm --force --permanent {}",
    exec_ignores_signals=True,
    exec_program=None,
    exit_script="exit.nu",
    hook="marks.nu",
    hook_file="marks.nu",
    hook_flags=("-e", "{source}"),
    run=RunLines(old_from_file="source $__orca_run # {name}", no_op="null", tags_marks=False),
)
PWSH = Dialect(
    "pwsh",
    flags=("-NoLogo",),
    login=("-Login",),
    quote=quoting.quote_powershell,
    spell=quoting.spell_powershell,
    call="& ",
    clear="Clear-Host; ",
    clear_screen='[Console]::Write("$([char]27)[H$([char]27)[2J"); ',
    suffix=".ps1",
    # Not `. FILE`: an execution policy may forbid it, and 5.1 would not read the file as UTF-8.
    source=". ([scriptblock]::Create([IO.File]::ReadAllText({})))",
    remove="[IO.File]::Delete({})",
    exec="Switch-Process {}",
    exec_ignores_signals=True,
    exec_program=None,
    exit_script="exit.ps1",
    hook="marks.ps1",
    hook_file="marks.ps1",
    hook_flags=("-NoExit", "-Command", "{source}"),
    run=RunLines(
        old_from_file=". (__orca_run '{name}' ([IO.File]::ReadAllText({})))",
        old_inline=". (__orca_run '{name}' {})",
        # A private-use character. .NET would take an escape sequence for a report of the cursor's position.
        key="\uf8f0".encode(),
        ask=". (__orca_ask)",
        no_op="$null",
    ),
)
WINDOWS_PWSH = replace(PWSH, login=())
POWERSHELL = replace(WINDOWS_PWSH, name="powershell")
CMD = Dialect(
    "cmd",
    login=(),
    quote=quoting.quote_cmd,
    clear="cls & ",
    clear_screen="",  # its line is an argument, and is never shown
    source=None,
    exit_script=None,
)
WSL = Dialect("wsl", login=(), path=paths.for_wsl)
OTHER = Dialect("other", source=None, exec_program=None, exit_script=None)
CSH = replace(OTHER, name="csh", login=("-l",))

BY_NAME = {d.name: d for d in (SH, DASH, KSH, BASH, GIT_BASH, ZSH, FISH, NU, PWSH, POWERSHELL)}

_POSIX_PROGRAMS = {
    **{d.name: d for d in (SH, DASH, KSH, BASH, ZSH, FISH, NU, PWSH, CSH)},
    **dict.fromkeys(("ash", "mksh", "oksh", "yash"), SH),
    "nushell": NU,
    "powershell": PWSH,
    "pwsh-preview": PWSH,
    "tcsh": CSH,
}
_WINDOWS_PROGRAMS = {
    "pwsh": WINDOWS_PWSH,
    "powershell": POWERSHELL,
    "bash": GIT_BASH,
    "cmd": CMD,
    "wsl": WSL,
    "nu": NU,
}


def program_name(path: str) -> str:
    return ntpath.basename(path).lower().removesuffix(".exe")


def classify(path: str, platform: str) -> Dialect:
    """Go by the file's name alone: `/opt/menu/bin/bash` is not nu."""
    if platform == "win32":
        return _WINDOWS_PROGRAMS.get(program_name(path), OTHER)
    return _POSIX_PROGRAMS.get(program_name(path).rstrip("0123456789.").removesuffix("-"), OTHER)
