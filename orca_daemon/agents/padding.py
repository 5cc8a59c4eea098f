"""Keeping a prompt plain text in an agent's box, where some first and last words mean more.

Agents drop the spaces around a prompt, but only after they have looked for those words.
"""

import re

# `!` runs the rest in a shell. `/name` is a command and stays one, but `/a/path` is none.
_SPECIAL_START = re.compile(r"!|/\S*/")
# Enter would pick from a list of files, skills or commands, or after a backslash make a new line.
_SPECIAL_LAST_WORD = re.compile(r"@|[$#/][\w./:~-]*\Z|.*\\\Z")


def pad_prompt(text: str) -> str:
    """Add the spaces with which one Enter gives `text` to the model. It must not be blank."""
    if _SPECIAL_START.match(text):
        text = " " + text
    last = text.rsplit(maxsplit=1)[-1]
    lone_command = last == text and text.startswith("/")
    return text + " " if text.endswith(last) and _SPECIAL_LAST_WORD.match(last) and not lone_command else text
