"""The verb, terminal or project that a caller probably meant."""

from orca_cli.context import Context
from orca_cli.usage import nearest
from orca_cli.verbs import ALIASES, VERBS
from orca_daemon.protocol.errors import OrcaError

# What tmux, docker and their like call our verbs
_OTHER_WORDS = {
    **dict.fromkeys(("kill", "rm", "remove", "delete"), "close"),
    **dict.fromkeys(("new", "open", "start"), "create"),
    **dict.fromkeys(("ls", "ps"), "list"),
    **dict.fromkeys(("logs", "cat", "capture-pane"), "read"),
    "exec": "run",
    "grep": "search",
    "send-keys": "send",
}


def verb(family: str, words: list[str]) -> str | None:
    """`family` is the part of the verb that was right, and `words` are those after it."""
    meanings: dict[str, str] = {}
    if not family:
        meanings = {name.split()[0]: name.split()[0] for name in VERBS}
    # A family that is left out is most often `terminal`.
    prefix = f"{family or 'terminal'} "
    for spelling, name in ({name: name for name in VERBS} | ALIASES).items():
        if spelling.startswith(prefix):
            meanings.setdefault(spelling.removeprefix(prefix), name)
    if not (match := nearest(words[0], meanings)) or words[0] in _OTHER_WORDS:
        return meanings.get(_OTHER_WORDS.get(words[0], "")) or meanings.get(match or "")
    meant = meanings[match]
    return (verb(meant, words[1:]) or meant) if meant not in VERBS and words[1:] else meant


def with_name(error: OrcaError, context: Context) -> OrcaError:
    """Add the nearest name to an error about one that does not exist."""
    kind = error.code.removesuffix("_not_found")
    if kind == error.code or not isinstance(name := context.unknown_name, str):
        return error
    try:
        listed = context.call(f"{kind}.list", {})[f"{kind}s"]
    except OrcaError:
        return error
    # Handles are all alike, so one that has gone would look like a slip for any other.
    names = [each["name"] if kind == "project" else each["title"] for each in listed]
    if not (match := nearest(name, [each for each in names if each and each != name])):
        return error
    message = f"{error.message.removesuffix(' List them to see.')} Did you mean {match!r}?"
    return OrcaError(error.code, message, **error.data, nearest=match)
