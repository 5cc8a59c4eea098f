"""Declaring a verb and reading its flags.

Not argparse: it refuses a value that starts with a dash, as text meant for a terminal often does, it cannot
let a bare word stand for a flag, and it is a large part of a one-shot call's time.
"""

from __future__ import annotations

from orca_cli.usage import UsageError, suggestion

TYPE_CHECKING = False  # importing `typing` is a measurable part of a one-shot call
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from orca_cli.context import Context

    Action = Callable[[Context], int | None]


class Flag:
    """`--name VALUE`, or with no `value` a switch. It sets the parameter of the same name in camelCase.

    `bare`: a word without a flag stands for it. `repeat`: values gather in a list. `greedy`: so do the words
    that follow. `trailing`: it has no flag, and takes everything after `--`. `short`: a letter that stands
    for it, and can be run together with others, as in `-inC3`.
    """

    def __init__(
        self,
        name: str,
        value: str | None,
        help: str,
        convert: Callable[[str], object] = str,
        *,
        required: bool = False,
        bare: bool = False,
        repeat: bool = False,
        greedy: bool = False,
        trailing: bool = False,
        short: str | None = None,
    ) -> None:
        self.short = short and f"-{short}"
        self.name, self.value, self.help, self.convert = f"--{name}", value, help, convert
        self.required, self.bare, self.greedy, self.trailing = required, bare, greedy, trailing
        self.repeat = repeat or greedy or trailing
        self.choices = value.split("|") if value and "|" in value else []
        first, *others = name.split("-")
        self.key = first + "".join(map(str.capitalize, others))

    def store(self, params: dict[str, Any], text: str) -> None:
        try:
            value = self.convert(text)
        except ValueError:
            wanted = "a whole number" if self.convert is int else self.value
            hint = suggestion(text, self.choices)
            raise UsageError(f"{self.name} takes {wanted}, not {text[:80]!r}.{hint}") from None
        if self.repeat:
            params.setdefault(self.key, []).append(value)
        elif params.setdefault(self.key, value) != value:
            raise UsageError(f"{self.name} is given twice.")


def last_repeated_bare(flags: Iterable[Flag]) -> Flag | None:
    """The one flag that takes several bare words. An earlier one takes only the first."""
    return next((flag for flag in reversed(list(flags)) if flag.bare and flag.repeat), None)


def choice(name: str, values: tuple[str, ...], help: str, **traits: Any) -> Flag:
    return Flag(name, "|".join(values), help, lambda text: values[values.index(text)], **traits)


def port_number(text: str) -> int:
    if not 0 <= int(text) <= 65535:
        raise ValueError(text)
    return int(text)


COMMON = (
    Flag("json", None, "Print the result, or the error, as JSON."),
    Flag("environment", "NAME", "Use a saved environment. Default: $ORCA_ENVIRONMENT."),
    Flag("help", None, "Show this help."),
)
TERMINAL = Flag(
    "terminal", "TERMINAL", "A title, a handle or its start, or `.` for this one.", required=True, bare=True
)
TIMEOUT = Flag("timeout-ms", "N", "Give up after this long. Default: five minutes.", int)


class Verb:
    def __init__(
        self, action: Action, summary: str, flags: tuple[Flag, ...], examples: list[str], error_status: int
    ) -> None:
        self.action, self.summary, self.flags, self.examples = action, summary, flags, examples
        self.error_status = error_status

    def parse(self, arguments: list[str]) -> dict[str, Any]:
        """Return the flags that were given, by parameter name."""
        known = {flag.name: flag for flag in (*self.flags, *COMMON) if not flag.trailing}
        known["-h"] = known["--help"]
        letters = {flag.short: flag for flag in self.flags if flag.short}
        known |= letters
        params: dict[str, Any] = {}
        words: list[str] = []
        rest = arguments[::-1]
        while rest and (argument := rest.pop()) != "--":
            name, equals, value = argument.partition("=")
            if len(argument) > 2 and argument[:2] in letters:
                name, value = argument[:2], argument[2:]
                equals = "=" if letters[name].value else ""
                rest += [] if equals else [f"-{value}"]
            flag = known.get(name)
            if not argument.startswith("-") or argument == "-":
                words.append(argument)
            elif flag is None:
                raise UsageError(
                    f"There is no flag {name[:80]}.{suggestion(name, [k for k in known if k[2:]])}"
                )
            elif flag.value is None:
                if equals:
                    raise UsageError(f"{name} takes no value.")
                params[flag.key] = True
            else:
                # One of our own flags here is far more often an empty shell variable than a value.
                if not equals and (not rest or rest[-1] in known):
                    raise UsageError(
                        f"{name} needs a value. For one that is also a flag, write {name}=VALUE."
                    )
                flag.store(params, value if equals else rest.pop())
                while flag.greedy and rest and not rest[-1].startswith("-"):
                    flag.store(params, rest.pop())
        if "help" not in params:
            self._place(params, words, rest[::-1])
        return params

    def _place(self, params: dict[str, Any], words: list[str], after_dashes: list[str]) -> None:
        if trailing := next((flag for flag in self.flags if flag.trailing), None):
            for word in after_dashes:
                trailing.store(params, word)
        else:
            words += after_dashes
        for flag in self.flags:
            if flag is last_repeated_bare(self.flags):
                # It takes every word, but for a last one that is plainly meant for a later flag.
                others = [word for f in self.flags if f.bare and f.key not in params for word in f.choices]
                while words and not (len(words) == 1 and words[0] in others and flag.key in params):
                    flag.store(params, words.pop(0))
            elif flag.bare and words and flag.key not in params:
                flag.store(params, words.pop(0))
            if flag.required and flag.key not in params:
                raise UsageError(f"{flag.name} is required.")
        if words:
            advice = "A program goes after `--`." if trailing else "Quote a value that has spaces."
            raise UsageError(f"{words[0][:80]!r} is one argument too many. {advice}")


def verb(summary: str, *flags: Flag, examples: list[str], error_status: int = 1) -> Callable[[Action], Verb]:
    return lambda action: Verb(action, summary, flags, examples, error_status)
