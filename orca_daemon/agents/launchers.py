"""Programs that run another one which their arguments name: interpreters, `env`, `sudo`, `npx` and the like.

An argument may be a secret, and a program's name is shown to everyone. So after an option that is not listed
here, which might take the next word as its value, we name the launcher and go no further.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

SHELLS = frozenset(
    {"ash", "bash", "cmd", "csh", "dash", "elvish", "fish", "ksh", "mksh", "nu"}
    | {"powershell", "pwsh", "sh", "tcsh", "xonsh", "zsh"}
)


class _Syntax(NamedTuple):
    """Each field is a pattern for one whole word."""

    switch: str = ""  # stands alone; so does every `--option=value`
    valued: str = ""  # takes the next word as its value
    code: str = ""  # the program is given as text
    verb: str = ""  # must come first, as in `uv run`


_POSIX_SHELL = _Syntax(
    r"[-+][abd-np-zA-NP-Z]+|--(login|interactive|posix|no-?[a-z-]+)",
    r"[-+][a-z]*[oO]|-C|--(rcfile|init-file|init-command)",
    r"-[a-zA-Z]*c[a-zA-Z]*|--command(=.*)?",
)
_POWERSHELL = _Syntax(
    r"(?i)-(no[a-z]+|l|login|i|interactive|f|file)",
    r"(?i)-(executionpolicy|ep|workingdirectory|wd)",
    r"(?i)-(c|command|e|ec|encodedcommand)",
)
_NODE = _Syntax(
    r"--(no-|experimental-|enable-|expose-|trace-|use-|inspect)[a-z-]*|--watch|run|x",
    r"-r|--(require|import|loader)",
    r"-[ep]+|--(eval|print)(=.*)?",
)
_NPX = _Syntax(r"-[yq]|--(yes|quiet|silent|no-install|offline|bun)", r"-p|--package", r"-c|--call(=.*)?")
_UVX = _Syntax(r"-[qm]|--(quiet|frozen|locked|offline|no-[a-z-]+)", r"-p|--(from|with|python|spec|project)")
_SYNTAX = {
    **dict.fromkeys(SHELLS, _POSIX_SHELL),
    **dict.fromkeys(("powershell", "pwsh"), _POWERSHELL),
    "nu": _POSIX_SHELL._replace(valued=r"-e|--(execute|config|env-config)"),
    "cmd": _Syntax(r"(?i)/[abd-z](:\w+)?", code=r"(?i)/c.*"),
    **dict.fromkeys(("node", "nodejs", "bun"), _NODE),
    **dict.fromkeys(("npx", "npx-cli.js", "bunx", "pnpx"), _NPX),
    **dict.fromkeys(("npm", "npm-cli.js", "pnpm", "yarn"), _NPX._replace(verb="exec|x|dlx")),
    **dict.fromkeys(
        ("python", "pythonw", "pypy", "py"),
        _Syntax(r"-[bBdEiIOPqsSuvx]*m?|-[XW].+|-3[.\d]*", r"-[XW]", r"-[a-zA-Z]*c.*"),
    ),
    "uvx": _UVX,
    **dict.fromkeys(("uv", "pipx", "poetry"), _UVX._replace(verb="run|tool")),
    **dict.fromkeys(("perl", "ruby"), _Syntax(r"-[wW]")),
    "env": _Syntax(r"-i?|--ignore-environment|[^=]+=.*", r"-[uC]|--(unset|chdir)", r"-S.*|--split-string.*"),
    **dict.fromkeys(("sudo", "doas"), _Syntax(r"-[AEHnPSis]+|--preserve-env|[^=]+=.*", r"-[ugD]|--user")),
    **dict.fromkeys(("nohup", "time", "exec", "command", "winpty"), _Syntax(r"-p")),
    "nice": _Syntax(r"-n?-?\d+", r"-n"),
    "timeout": _Syntax(r"[\d.]+[smhd]?|--(foreground|preserve-status)", r"-[ks]"),
}


class Next(NamedTuple):
    position: int | None = None  # of the program that this one runs
    interactive: bool = False  # it has no program to run, so it reads the terminal


def next_program(name: str, argv: Sequence[str], position: int) -> Next:
    """Read the arguments of `name`, which is at `position`."""
    syntax = _SYNTAX.get(name.rstrip("0123456789."))
    if syntax is None:
        return Next()
    stays = name in SHELLS and any(word.lower() in ("-noexit", "/k") for word in argv[position:])
    needs_verb = bool(syntax.verb)
    words = iter(range(position + 1, len(argv)))
    for index in words:
        word = argv[index]
        if stays or not word or re.fullmatch(syntax.code, word, re.DOTALL):
            return Next(interactive=stays)
        if (word == "-" and name != "env") or (
            syntax is _POSIX_SHELL and re.fullmatch(r"-[a-z]*s[a-z]*", word)
        ):
            return Next(interactive=True)  # the program comes from standard input, and its arguments follow
        if re.fullmatch(syntax.valued, word):
            next(words, None)
        elif re.fullmatch(syntax.verb, word):
            needs_verb = word == "tool"  # `uv tool run`
        elif not (re.fullmatch(syntax.switch, word, re.DOTALL) or re.match(r"--(\Z|[\w-]+=)", word)):
            return Next() if needs_verb or word.startswith("-") else Next(index)
    return Next(interactive=True)
