"""The text of `--help`."""

from orca_cli.flags import COMMON, Flag, Verb, last_repeated_bare
from orca_cli.output import columns
from orca_cli.verbs import VERBS, load

_EXAMPLES = [
    "orca terminal create --title demo",
    "orca terminal run demo 'echo $((6*7))'",
    "orca ls",
    "orca terminal attach demo",
]


def _page(usage: str, sections: dict[str, list[str]], *notes: str) -> list[str]:
    lines = [f"Usage: {usage}"]
    for note in notes:
        lines += ["", note]
    for heading, body in sections.items():
        lines += ["", f"{heading}:", *(f"  {line}" for line in body)]
    return lines


def _spelling(flag: Flag) -> str:
    if flag.trailing:
        return f"-- {flag.value}"
    name = f"{flag.short}, {flag.name}" if flag.short else flag.name
    return name if flag.value is None else f"{name} {flag.value}"


def verb_help(name: str, verb: Verb) -> list[str]:
    usage = [f"orca {name}"]
    for flag in verb.flags:
        if flag.bare:
            words = f"[{flag.name}] {flag.value}{'...' * (flag is last_repeated_bare(verb.flags))}"
            usage.append(words if flag.required else f"[{words}]")
        elif flag.required:
            usage.append(_spelling(flag))
    usage += ["[FLAGS]", *(f"[{_spelling(flag)}]" for flag in verb.flags if flag.trailing)]
    flags = columns([(_spelling(flag), flag.help) for flag in (*verb.flags, *COMMON)])
    return _page(" ".join(usage), {"Flags": flags, "Examples": verb.examples}, verb.summary)


def family_help(family: str) -> list[str]:
    """List a family's verbs, or with "" all of them."""
    verbs = {name: load(name) for name in VERBS if name.startswith(family)}
    examples = [verb.examples[0] for verb in verbs.values()] if family else _EXAMPLES
    return _page(
        " ".join(filter(None, ["orca", family, "VERB [FLAGS]"])),
        {
            "Verbs": columns([(name, verb.summary.partition("\n")[0]) for name, verb in verbs.items()]),
            "Examples": examples,
        },
        "Terminals that outlive their daemon, for people and for programs.\n"
        "Every verb takes --json, --environment NAME and --help. `orca --version` prints the version.",
    )
