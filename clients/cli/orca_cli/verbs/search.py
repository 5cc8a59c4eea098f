"""`orca terminal search`, which takes grep's flags, prints like it and exits like it."""

from __future__ import annotations

from functools import partial

from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_cli.grep_output import GrepOutput
from orca_cli.usage import UsageError
from orca_daemon.protocol.errors import OrcaError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

_ERROR_STATUS = 2
_NO_LIMIT = 2**53
_PASSED_ON = ("project", "limit", "limitPerTerminal", "ignoreCase", "invert", "count", "page")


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
    Flag("page", "PAGE", "Go on from the search whose nextPage this is."),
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
    error_status=_ERROR_STATUS,
)
def terminal_search(context: Context) -> int:
    flags, layout = context.params, GrepOutput(context.params)
    params = _params(flags, max(layout.before, layout.after))
    if context.as_json:
        if len(flags.get("terminal", ())) > 1:
            raise UsageError("With --json, give one terminal, a project, or neither.")
        pages: Iterable[dict[str, Any]] = [_call(context, params, flags.get("terminal", [None])[0])]
    else:
        pages = _pages(context, params, flags.get("terminal", [None]))
    found = truncated = failed = False
    for result in pages:
        context.show(result, partial(layout.lines, result))
        found |= any(one["count"] for one in result["searched"])
        truncated |= result["truncated"]
        failed |= bool(result["warnings"])
    if failed and not (found and "quiet" in flags):
        return _ERROR_STATUS
    if truncated and not found and "quiet" not in flags:
        context.note("No match, but some older lines are no longer kept. See `--log` of `terminal create`.")
    return 0 if found else 1


def _params(flags: dict[str, Any], context: int) -> dict[str, Any]:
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
    return params | ({"context": context} if context else {})


def _quoted(text: str) -> str:
    return "".join(f"\\{c}" if c in r"\.+*?()|[]{}^$" else c for c in text)


def _pages(context: Context, params: dict[str, Any], terminals: list[str | None]) -> Iterator[dict[str, Any]]:
    """Every reply for each of the terminals, or with [None] for all."""
    left = params.get("limit", _NO_LIMIT)
    for terminal in terminals:
        result = _call(context, params | {"limit": left}, terminal)
        yield result
        while (left := left - len(result["matches"])) and result["nextPage"]:
            result = _call(context, params | {"limit": left, "page": result["nextPage"]}, terminal)
            yield result


def _call(context: Context, params: dict[str, Any], terminal: str | None) -> Any:
    if terminal == "":
        raise UsageError("The terminal's name is empty. Leave it out to search all of them.")
    try:
        return context.call("terminal.search", params | ({"terminal": terminal} if terminal else {}))
    except OrcaError as error:
        if error.code == "terminal_not_found":
            error.message += " As with grep, the pattern comes first, in quotes if it has spaces."
        raise
