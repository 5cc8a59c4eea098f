"""The argv that continues an agent's conversation: the profile's `resume`, with the options it was given.

A launch's arguments cannot simply be used again, since one of them may be a prompt, which would be acted on
twice. Nor can they all be left out, since one may choose the model or confine the agent.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from orca_daemon.agents.identity import program_index
from orca_daemon.agents.profile import Profile, ResumeArgs

_SESSION = "{session}"


class Resumed(NamedTuple):
    argv: list[str]
    left_out: list[str]  # the options that the profile does not know, without their values


def can_resume(profile: Profile, session: str | None) -> bool:
    if not any(_SESSION in word for word in profile.resume):
        return bool(profile.resume)
    # The agent would take a session that starts with a hyphen for an option.
    return bool(session and session.isprintable() and not session.startswith("-"))


def resume_argv(profile: Profile, started: Sequence[str], session: str | None, own: str) -> Resumed:
    """`started` is how the agent was started. Options that mention `own` are hooks, which are added anew."""
    argv = [word.replace(_SESSION, session or "") for word in profile.resume]
    program = program_index(started, profile)
    if program is None:
        return Resumed(argv, [])
    if argv[0] in profile.commands:  # start it in the same way: by its path, or through `npx` or `env`
        argv[:1] = started[: program + 1]
    left_out = []
    for words, keep in _options(started[program + 1 :], profile.resume_args):
        if keep and not any(own in word for word in words):
            argv += words
        elif keep is None and words[0].startswith("-") and words[0] != "--":
            left_out.append(_name(words[0]))
    return Resumed(argv, left_out)


def _name(word: str) -> str:
    """`--model=a` is `--model`, and `-ma` is `-m`."""
    return word.partition("=")[0] if word.startswith("--") else word[:2] if word.startswith("-") else word


def _options(words: Sequence[str], rules: ResumeArgs) -> Iterator[tuple[list[str], bool | None]]:
    """Each option with its values, or other word, and whether to keep it: None if the profile is silent."""
    others = rules.keep_others or None
    known = {
        name: (value, keep)
        for entries, keep in ((rules.keep, True), (rules.drop, False))
        for names, _, value in (entry.partition(" ") for entry in entries)
        for name in names.split("|")
    }
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        if word == "--":
            yield [word, *reversed(rest)], others
            return
        name = _name(word)
        value, keep = known.get(name, ("", others))
        if name != word and not value and not word.startswith("--"):  # such as `-di`, which is two options
            keep = others
        group = [word]
        if name == word and value:
            if rest and not value.startswith("["):
                group.append(rest.pop())
            while rest and not rest[-1].startswith("-") and ("..." in value or len(group) == 1):
                group.append(rest.pop())
        yield group, keep
