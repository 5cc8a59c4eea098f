"""The hook as lines for a user's rc file: for a shell that we did not start, on this machine or another."""

from orca_daemon.launch.shells import dialects
from orca_daemon.launch.shells.dialects import Dialect
from orca_daemon.launch.shells.marks import hook_text
from orca_daemon.launch.shells.scripts import script
from orca_daemon.protocol.local.line_speed import LINE_SPEED

SHELLS = {d.name: d for d in (dialects.BASH, dialects.ZSH, dialects.FISH, dialects.NU, dialects.PWSH)}

_LINES = {
    "bash": ("~/.bashrc", 'eval "$(orca shell hook bash)"'),
    "zsh": ("~/.zshrc", 'eval "$(orca shell hook zsh)"'),
    "fish": ("~/.config/fish/config.fish", "orca shell hook fish | source"),
    "pwsh": ("$PROFILE", "orca shell hook pwsh | Out-String | Invoke-Expression"),
}


def rc_text(dialect: Dialect) -> str:
    """The hook, behind a test that the shell is interactive and in one of our terminals."""
    assert dialect.hook
    hook = hook_text(dialect)
    body = script(
        "rc." + dialect.hook.rpartition(".")[2],
        hook=hook.rstrip("\n"),
        quoted=dialect.quote(hook),
        speed=str(LINE_SPEED),
    )
    return f"\n# Lets orca-daemon follow this shell. From `orca shell hook {dialect.name}`.\n{body}"


def remedy(shell: str) -> str | None:
    """What a user does so that this shell loads the hook, as a sentence with no full stop."""
    if shell == "nu":  # it cannot evaluate text
        return "Run `orca shell hook nu | save --append $nu.config-path` once"
    return "Add `{1}` to {0}".format(*_LINES[shell]) if shell in _LINES else None
