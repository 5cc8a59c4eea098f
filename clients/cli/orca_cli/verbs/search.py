"""`orca terminal search`, which takes grep's flags, prints like it and exits like it."""

from __future__ import annotations

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.usage import UsageError
from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_AS_MANY_AS_FIT = 2**31
_PASSED_ON = ("project", "limit", "limitPerTerminal", "ignoreCase", "invert", "count")


def _amount(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


@verb(
    "Find lines on screens, in scrollback and in logs. Exits with 1 if there is none, and 2 on an error.",
    Flag(
        "pattern", "RE2", "What to find. May be repeated.", required=True, bare=True, repeat=True, short="e"
    ),
    Flag("terminal", "TERMINAL", "Search only this one. May be repeated.", bare=True, repeat=True),
    Flag("project", "NAME", "Search only this project's terminals."),
    Flag("ignore-case", None, "Ignore letter case.", short="i"),
    Flag("literal", None, "The pattern is plain text.", short="F"),
    Flag("extended-regexp", None, "No effect: patterns are always like those of `grep -E`.", short="E"),
    Flag("word-regexp", None, "Match whole words only.", short="w"),
    Flag("line-regexp", None, "Match whole lines only.", short="x"),
    Flag("invert", None, "Find the lines that do not match.", short="v"),
    Flag("limit", "N", "At most this many lines in all.", _amount),
    Flag("limit-per-terminal", "N", "At most this many from each terminal.", _amount, short="m"),
    Flag("context", "N", "Print this many lines around each.", _amount, short="C"),
    Flag("before-context", "N", "Print this many lines before each.", _amount, short="B"),
    Flag("after-context", "N", "Print this many lines after each.", _amount, short="A"),
    Flag("line-number", None, "Print the number that `read --cursor` takes to start there.", short="n"),
    Flag("only-matching", None, "Print only the parts that match.", short="o"),
    Flag("count", None, "Print how many lines each terminal has.", short="c"),
    Flag("with-matches", None, "Print only the names of terminals with a match.", short="l"),
    Flag("without-match", None, "Print only the names of terminals with none.", short="L"),
    Flag("quiet", None, "Print nothing.", short="q"),
    Flag("with-name", None, "Start each line with its terminal, even if only one is searched.", short="H"),
    Flag("no-name", None, "Never do that."),
    examples=[
        "orca terminal search -i 'error|panic'",
        "orca terminal search -n -C 2 Traceback api",
        "orca terminal search -lF 'exit status 1' --project shop",
    ],
    error_status=2,
)
def terminal_search(context: Context) -> int:
    flags = context.params
    params = _params(flags, context.as_json)
    result = _search(context, params, flags.get("terminal", [None]))
    context.show(result, lambda: _lines(result, flags))
    found = any(one["count"] for one in result["searched"])
    if "quiet" not in flags:
        if result["limited"] and "limit" not in flags and "limitPerTerminal" not in params:
            context.note("There are more matches than fit in one reply. Narrow the search, or count with -c.")
        if result["truncated"] and not found:
            context.note(
                "No match, but some older lines are no longer kept. See `--log` of `terminal create`."
            )
    return 0 if found else 1


def _params(flags: dict[str, Any], as_json: bool) -> dict[str, Any]:
    params = {key: flags[key] for key in _PASSED_ON if key in flags}
    patterns = [line for pattern in flags["pattern"] for line in pattern.split("\n")]
    around = ("^", "$") if "lineRegexp" in flags else (r"\b", r"\b") if "wordRegexp" in flags else None
    if len(patterns) == 1 and not around:
        params |= {"pattern": patterns[0], **({"literal": True} if "literal" in flags else {})}
    else:
        either = "|".join(f"(?:{_quoted(each) if 'literal' in flags else each})" for each in patterns)
        params["pattern"] = f"{around[0]}(?:{either}){around[1]}" if around else either
    if flags.keys() & {"withMatches", "withoutMatch", "quiet"}:
        params |= {"count": True, "limitPerTerminal": min(params.get("limitPerTerminal", 1), 1)}
    elif not as_json:
        params.setdefault("limit", _AS_MANY_AS_FIT)
    if lines := max(_around(flags)):
        params["context"] = lines
    return params


def _quoted(text: str) -> str:
    return "".join(f"\\{c}" if c in r"\.+*?()|[]{}^$" else c for c in text)


def _around(flags: dict[str, Any]) -> tuple[int, int]:
    """How many lines to print before a match, and after it."""
    both = flags.get("context", 0)
    return (
        (0, 0)
        if "onlyMatching" in flags
        else (flags.get("beforeContext", both), flags.get("afterContext", both))
    )


def _search(context: Context, params: dict[str, Any], terminals: list[str | None]) -> dict[str, Any]:
    """Search each of the terminals, or with [None] all, and put the results together."""
    total: dict[str, Any] = {
        "matches": [],
        "searched": [],
        "limited": False,
        "truncated": False,
        "warnings": [],
    }
    for terminal in terminals:
        if terminal == "":
            raise UsageError("The terminal's name is empty. Leave it out to search all of them.")
        try:
            result = context.call("terminal.search", params | ({"terminal": terminal} if terminal else {}))
        except OrcaError as error:
            if error.code == "terminal_not_found":
                error.message += " As with grep, the pattern comes first, in quotes if it has spaces."
            raise
        for key, value in total.items():
            total[key] = value + result[key] if isinstance(value, list) else value or result[key]
        if "limit" in params:
            params = params | {"limit": params["limit"] - len(result["matches"])}
    return total


def _lines(result: dict[str, Any], flags: dict[str, Any]) -> Iterator[str]:
    searched = result["searched"]
    titles = [one["title"] for one in searched]
    names = {
        one["terminal"]: output.one_line(
            one["title"] if one["title"] and titles.count(one["title"]) == 1 else one["terminal"]
        )
        for one in searched
    }
    named = "noName" not in flags and ("withName" in flags or len(flags.get("terminal", ())) != 1)
    if "quiet" in flags:
        return
    if flags.keys() & {"withMatches", "withoutMatch"}:
        yield from (
            names[one["terminal"]] for one in searched if bool(one["count"]) != ("withoutMatch" in flags)
        )
    elif "count" in flags:
        yield from (f"{names[one['terminal']]}:" * named + str(one["count"]) for one in searched)
    else:
        yield from _matches(result["matches"], names if named else {}, flags)


def _matches(matches: list[dict[str, Any]], names: dict[str, str], flags: dict[str, Any]) -> Iterator[str]:
    before, after = _around(flags)
    # The daemon gives as many lines on both sides, and each line once. So they are put together first.
    texts: dict[tuple[str, int], str] = {}
    found = {(match["terminal"], match["index"]): match for match in matches}
    for (terminal, index), match in found.items():
        for at, text in enumerate([*match["before"], match["line"], *match["after"]], -len(match["before"])):
            texts[terminal, index + at] = text
    wanted = dict.fromkeys(
        (terminal, index + at) for terminal, index in found for at in range(-before, after + 1)
    )
    previous = None
    for terminal, index in filter(texts.__contains__, wanted):
        if (before or after) and previous not in (None, (terminal, index - 1)):
            yield "--"
        previous, text = (terminal, index), texts[terminal, index]
        this = found.get(previous)
        fields = [names[terminal]] if names else []
        if "lineNumber" in flags:
            fields.append(str(this["cursor"]) if this and this["cursor"] is not None else "")
        parts = (
            [text[start:end] for start, end in this["spans"]] if this and "onlyMatching" in flags else [text]
        )
        yield from ((":" if this else "-").join([*fields, part]) for part in parts)
