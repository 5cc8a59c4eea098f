"""What `terminal.run` types."""

from orca_daemon.launch import checks, dialects, quoting
from orca_daemon.launch.model import RunPlan
from orca_daemon.launch.scripts import as_unix_text
from orca_daemon.protocol.errors import OrcaError

# Line editors that highlight as you type take time for each character, so longer text goes by file.
_MAX_INLINE = 200


def plan_run(dialect: str, command: str, folder: str, name: str) -> RunPlan:
    """The shell evaluates `command` as a string, so no syntax error can leave it waiting for more.

    The caller removes the files.
    """
    row = dialects.BY_NAME.get(dialect)
    if row is None or row.run is None:
        raise OrcaError(
            "unsupported",
            f"terminal.run needs a local bash, zsh, fish, nu or PowerShell, and this terminal is {dialect}. "
            "Use terminal.send and terminal.wait.",
        )
    checks.check_text(command, "command")
    command = as_unix_text(command)
    tag = f"aid={name}".encode() if row.run.tags_marks else None
    if row.run.inline and len(command) <= _MAX_INLINE and quoting.is_typeable(command) and "!" not in command:
        return RunPlan(" " + row.run.inline.format(row.spell(command), name=name), {}, tag)
    separator = "/" if folder.startswith("/") else "\\"
    path = f"{folder}{separator}{name}{row.suffix}"
    line = row.run.from_file.format(row.spell(row.path(path)), name=name)
    return RunPlan(" " + line, {path: command + "\n"}, tag)
