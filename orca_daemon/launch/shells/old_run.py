"""What `terminal.run` types into a shell that an earlier release started, whose hook takes no key."""

from orca_daemon.launch import checks
from orca_daemon.launch.model import RunPlan
from orca_daemon.launch.shells import dialects, quoting
from orca_daemon.launch.shells.scripts import as_unix_text
from orca_daemon.protocol.errors import OrcaError

# Line editors that highlight as you type take time for each character, so longer text goes by file.
_MAX_INLINE = 200


def plan_run(dialect: str, command: str, folder: str, name: str) -> RunPlan:
    """The shell evaluates `command` as a string, so no syntax error can leave it waiting for more.

    The caller removes the files.
    """
    known = dialects.BY_NAME.get(dialect)
    if known is None or known.run is None:
        raise OrcaError(
            "unsupported",
            f"terminal.run needs a local bash, zsh, fish, nu or PowerShell, and this terminal is {dialect}. "
            "Use terminal.send and terminal.wait.",
        )
    checks.check_text(command, "command")
    command = as_unix_text(command)
    tag = f"aid={name}".encode() if known.run.tags_marks else None
    if (
        known.run.old_inline
        and len(command) <= _MAX_INLINE
        and quoting.is_typeable(command)
        and "!" not in command
    ):
        return RunPlan(" " + known.run.old_inline.format(known.spell(command), name=name), {}, tag)
    separator = "/" if folder.startswith("/") else "\\"
    path = f"{folder}{separator}{name}{known.suffix}"
    line = known.run.old_from_file.format(known.spell(known.path(path)), name=name)
    return RunPlan(" " + line, {path: command + "\n"}, tag)
