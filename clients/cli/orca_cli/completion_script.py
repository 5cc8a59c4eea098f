"""The code that makes a shell ask `orca` for completions. argcomplete supplies it."""

from argcomplete.shell_integration import shellcode

_COMMANDS = ["orca", "orca-daemon"]

_START_ZSH_COMPLETION = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }"
_MENDS_FOR_POWERSHELL = {
    # It would put every word in quotes, verbs and flags too. A number needs them, or 007 becomes 7.
    '''$quoted = "'" + $escaped + "'"''': (
        """$quoted = if ($_ -cmatch '^(--)?[A-Za-z][A-Za-z0-9_-]*$') { $_ } else { "'" + $escaped + "'" }"""
    ),
    # The cursor counts from the start of the line, but the text from the start of the command.
    "= $cursorPosition\n": "= $cursorPosition - $wordToComplete.Extent.StartOffset\n",
}


def script_for(shell: str) -> str:
    script = shellcode(_COMMANDS, shell=shell)
    if shell == "powershell":
        for old, new in _MENDS_FOR_POWERSHELL.items():
            script = script.replace(old, new)
    elif shell == "zsh":
        heading, _, rest = script.partition("\n")  # `#compdef` must stay first, for a file on $fpath
        script = f"{heading}\n{_START_ZSH_COMPLETION}\n{rest}"
    return script
