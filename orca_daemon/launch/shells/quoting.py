"""One word in each shell's language.

`quote_*` is exact for the shell's parser. `spell_*` is also printable ASCII, and so gets past the line
editor in any locale.
"""

import re

# Well under the 1,024 bytes at which macOS cuts a line typed while startup files still run.
MAX_TYPED = 512

_UNPRINTABLE = re.compile(r"[^ -~]")
_BARE_PROGRAM = re.compile(r"[A-Za-z0-9_./][A-Za-z0-9_./+-]*")
_KEYWORDS = re.compile(
    "and|begin|case|coproc|do|done|elif|else|end|esac|fi|for|foreach|function|if|in|nocorrect|noglob"
    "|not|or|repeat|select|switch|then|time|until|while"
)


def is_typeable(text: str) -> bool:
    return len(text) <= MAX_TYPED and not _UNPRINTABLE.search(text)


def is_plain_name(program: str) -> bool:
    """Whether the name is safe without quotes. We prefer that, as a shell expands no quoted alias."""
    return bool(_BARE_PROGRAM.fullmatch(program)) and not _KEYWORDS.fullmatch(program)


def octal(match: re.Match[str]) -> str:
    """The matched text as escapes for `printf`."""
    return "".join(f"\\{byte:03o}" for byte in match[0].encode(errors="surrogateescape"))


def quote_posix(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"


def spell_posix(text: str) -> str:
    if not _UNPRINTABLE.search(text):
        return quote_posix(text)
    return "\"$(printf '" + re.sub(r"[^\w/.-]", octal, text, flags=re.ASCII) + "')\""


def quote_fish(text: str) -> str:
    return "'" + re.sub(r"[\\']", r"\\\g<0>", text) + "'"


def spell_fish(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return "'" + "".join(f"\\X{byte:02x}" for byte in match[0].encode(errors="surrogateescape")) + "'"

    return re.sub(r"[^ -~]+", escape, quote_fish(text))


def quote_nu(text: str) -> str:
    return '"' + re.sub(r'[\\"]', r"\\\g<0>", text).replace("\n", "\\n") + '"'


def spell_nu(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: f"\\u{{{ord(match[0]):x}}}", quote_nu(text))


def quote_powershell(text: str) -> str:
    escaped = re.sub(r'[`$"]', r"`\g<0>", text).replace("\n", "`n")
    return '"' + re.sub("[“”„]", r"\g<0>\g<0>", escaped) + '"'


def spell_powershell(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        # Not `u{...}, which PowerShell 5.1 lacks.
        units = match[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        return "".join(f"$([char]0x{unit})" for unit in units)

    if not _UNPRINTABLE.search(text):
        return "'" + text.replace("'", "''") + "'"
    return '"' + _UNPRINTABLE.sub(escape, re.sub(r'[`$"]', r"`\g<0>", text)) + '"'


def quote_cmd(text: str) -> str:
    """Quote for cmd, and for the C runtime that splits the line after it.

    cmd expands `%` even between quotes, and a `"` would end them, so each steps outside, behind a caret.
    A batch file parses the result once more, which a `"` does not survive.
    """
    doubled = re.sub(r'(?<!\\)(\\++)(?=["%]|\Z)', r"\1\1", text)
    return '"' + doubled.replace('"', '"\\^""').replace("%", '"^%"') + '"'
