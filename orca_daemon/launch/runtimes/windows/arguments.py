"""Arguments for a Windows program, which gets one string and splits it itself.

Some arguments cannot reach the program exactly. Those are changed to the nearest safe text, with a warning,
or refused if there is none.
"""

import ntpath
import re
from collections.abc import Mapping, Sequence

from orca_daemon.launch import checks, paths
from orca_daemon.launch.host import Host
from orca_daemon.launch.runtimes.windows import shims
from orca_daemon.launch.shells import dialects, quoting
from orca_daemon.launch.shells.detection import InstalledShell
from orca_daemon.protocol.errors import OrcaError

MAX_CMD_LINE = 8191

_LINE_BREAKS = re.compile(r"(?:\r\n|[\r\n])+")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_CMD_OPERATOR = re.compile(r"[&|<>^]")


def adapt_argv(
    argv: Sequence[str],
    shell: InstalledShell,
    cwd: str,
    env: Mapping[str, str],
    host: Host,
    warnings: list[str],
) -> list[str]:
    """Return the words to quote for `shell`, so that the program ends up with `argv`."""
    dialect = shell.dialect
    if dialect is dialects.OTHER:
        raise OrcaError(
            "unsupported", f"The quoting of {shell.name} is not known. Choose another shell for argv."
        )
    name, *arguments = argv
    program = shims.find_program(host, shell, name, cwd, env)
    if program and program.lower().endswith(shims.BATCH_SUFFIXES):
        program = shims.prefer_sibling(host, shell, program)
    head = program or name
    batch = head.lower().endswith(shims.BATCH_SUFFIXES)
    # cmd.exe splits its own command line by the rules of a batch file.
    reparsed = batch or dialects.program_name(head) == "cmd"

    if '"' in head or _LINE_BREAKS.search(head):
        raise checks.invalid("argv[0] contains a quote or a line break, which no Windows path does.")
    if batch or dialect is dialects.CMD:
        arguments = _on_one_line(arguments, warnings)
        check_cmd_line(dialects.CMD.command_line([head, *arguments]))
    may_be_batch = dialect is dialects.CMD and not head.lower().endswith(shims.BINARY_SUFFIXES)
    if reparsed or may_be_batch or dialect is dialects.POWERSHELL:
        arguments = _without_quotes(arguments, warnings)

    if dialect.is_powershell:
        arguments = _for_powershell(arguments, shell, batch=batch, found=program is not None)
    elif dialect is dialects.GIT_BASH:
        _check_for_git_bash(arguments, warnings, batch=batch)
    return [dialect.path(head), *arguments]


def check_cmd_line(line: str) -> None:
    checks.check_size(checks.utf16_length(line), MAX_CMD_LINE, "The line for cmd.exe", "characters")


def _on_one_line(arguments: list[str], warnings: list[str]) -> list[str]:
    if any(map(_CONTROL.search, arguments)):
        raise checks.invalid("An argument contains a control character, which cannot pass through cmd.exe.")
    flattened = [_LINE_BREAKS.sub(" ", argument) for argument in arguments]
    if flattened != arguments:
        warnings.append("Line breaks in the arguments became spaces, because they pass through cmd.exe.")
    return flattened


def _without_quotes(arguments: list[str], warnings: list[str]) -> list[str]:
    if any('"' in argument for argument in arguments):
        warnings.append("Each \" in the arguments became ', because this shell and program cannot take one.")
    return [argument.replace('"', "'") for argument in arguments]


def _for_powershell(arguments: list[str], shell: InstalledShell, *, batch: bool, found: bool) -> list[str]:
    if batch:
        # PowerShell passes words to a batch file unquoted, so we add the quotes that `a&b` needs. Quoting
        # `\%` puts a quote after a backslash. PowerShell then miscounts the quotes, and adds its own.
        if any("\\%" in argument for argument in arguments):
            raise checks.invalid(
                "An argument contains \\%, which PowerShell cannot pass to a batch file safely."
            )
        return [quoting.quote_cmd(argument) for argument in arguments]
    if "--%" in arguments:
        raise checks.invalid("PowerShell cannot pass the argument --% to a program. Use another shell.")
    if not found and any(_CMD_OPERATOR.search(argument) for argument in arguments):
        raise checks.invalid(
            "argv[0] is not on the daemon's PATH. If it turned out to be a batch file, one of & | < > ^ in "
            "the arguments would run a second command. Give the program's full path."
        )
    return [_for_legacy_passing(a) for a in arguments] if shell.dialect is dialects.POWERSHELL else arguments


def _for_legacy_passing(argument: str) -> str:
    """PowerShell 5.1 drops an empty word, and puts quotes around one with a space but escapes nothing."""
    if not argument:
        return '""'
    trailing = len(argument) - len(argument.rstrip("\\"))
    return argument + "\\" * trailing if re.search(r"\s", argument) else argument


def _check_for_git_bash(arguments: list[str], warnings: list[str], *, batch: bool) -> None:
    # Git Bash quotes only the words that have a space, and no quoting stops cmd.exe from expanding %NAME%.
    unquoted = (argument for argument in arguments if " " not in argument)
    if batch and (any(map(_CMD_OPERATOR.search, unquoted)) or "".join(arguments).count("%") > 1):
        raise checks.invalid(
            "Git Bash cannot pass these arguments to a batch file safely: cmd.exe would act on their "
            "& | < > ^ or %. Use PowerShell or cmd."
        )
    if any(re.match(r"(-[\w-]*=)?/", argument) for argument in arguments):
        warnings.append("Git Bash rewrites an argument that starts with / as a Windows path.")


def _holds_pwsh_modules(folder: str, host: Host) -> bool:
    """The usual folders and the Store's are known by name. Any other, such as Scoop's, is beside pwsh.exe."""
    by_name = re.search(r"\\(powershell\\|windowsapps\\microsoft\.powershell)", folder, re.IGNORECASE)
    return bool(by_name) or host.is_file(ntpath.join(ntpath.dirname(folder.rstrip("\\")), "pwsh.exe"))


def without_pwsh_modules(env: Mapping[str, str], host: Host) -> dict[str, str]:
    """A daemon started from PowerShell 7 has its module path, under which 5.1 cannot load its own modules."""
    return {
        name: ";".join(folder for folder in value.split(";") if not _holds_pwsh_modules(folder, host))
        if name.upper() == "PSMODULEPATH"
        else value
        for name, value in env.items()
    }


def cmd_arguments(line: str, cwd: str, *, then_exit: bool) -> str | None:
    """cmd.exe never says that it is ready, so it gets its first line as an argument and nothing is typed."""
    if paths.is_unc(cwd):
        pushd = f"pushd {quoting.quote_cmd(cwd)}"
        line = f"({pushd} || exit 1) & {line}" if line else pushd
    if not line and not then_exit:
        return None
    if _LINE_BREAKS.search(line):
        raise checks.invalid(
            "cmd.exe takes a command of one line. Join the lines with &, or use a batch file."
        )
    # The registry can turn on the expansion of !NAME!, which no quoting stops.
    arguments = f'{"/v:off " if "!" in line else ""}/s {"/c" if then_exit else "/k"} "{line}"'
    check_cmd_line(arguments)
    return arguments
