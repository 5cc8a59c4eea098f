"""`terminal.search`."""

from typing import Annotated

from msgspec import Meta

from orca_daemon.protocol.base import Count, Handle, Name, Params, Result, Warnings, doc

DEFAULT_LIMIT = 1000
MAX_CONTEXT = 100

Context = Annotated[int, Meta(ge=0, le=MAX_CONTEXT)]


class SearchParams(Params):
    pattern: Annotated[str, doc("An RE2 pattern, tried on each rendered line.")]
    terminal: Annotated[Handle | None, doc("Search only this one. Default: all.")] = None
    project: Annotated[Name | None, doc("Search only this project's terminals.")] = None
    limit: Annotated[Count, doc("At most this many matches: the first.")] = DEFAULT_LIMIT
    limit_per_terminal: Annotated[Count | None, doc("At most this many from each terminal.")] = None
    ignore_case: bool = False
    literal: Annotated[bool, doc("The pattern is plain text.")] = False
    invert: Annotated[bool, doc("Find the lines that do not match.")] = False
    context: Annotated[Context, doc("Lines to include before and after each match.")] = 0
    count: Annotated[bool, doc("Only count: `matches` stays empty, and `limit` does not apply.")] = False
    page: Annotated[str | None, doc("Go on from the `nextPage` of the same search.")] = None


class Match(Result):
    """A line that a search found."""

    terminal: Annotated[str, doc("The handle.")]
    title: str | None
    line: Annotated[str, doc("The whole line, with soft wraps joined. Untrusted text.")]
    spans: Annotated[list[list[int]], doc("The start and end, in code points, of its first 256 matches.")]
    source: Annotated[str, doc("Where it is: `log`, `scrollback`, `screen` or `alternate`.")]
    cursor: Annotated[int | None, doc("A read from this `cursor` starts with it. Null if none does.")]
    from_end: Annotated[int | None, doc("A read with this `limit` starts with it: 1 is the last line.")]
    row: Annotated[int | None, doc("The row of the visible screen at which it starts, from 0.")]
    before: Annotated[list[str], doc("With `context`: the lines above, back to the previous match.")]
    after: Annotated[list[str], doc("With `context`: the lines below, up to the next match.")]
    index: Annotated[int, doc("How many lines of this terminal were searched before it.")]


class Searched(Result):
    """A terminal that a search went through."""

    terminal: Annotated[str, doc("The handle.")]
    title: str | None
    count: Annotated[int, doc("How many lines were found in it, within the limits, with earlier pages.")]
    truncated: Annotated[bool, doc("Some of its text is no longer kept, or there was no time for it.")]


class SearchResult(Result):
    matches: Annotated[list[Match], doc("By terminal, oldest first, and in the order printed.")]
    searched: list[Searched]
    limited: Annotated[bool, doc("There are more matches than the limits, or one reply, allow.")]
    truncated: Annotated[bool, doc("Some text could not be searched, so a match may be missing.")]
    warnings: Warnings
    next_page: Annotated[str | None, doc("If it stopped for lack of room: pass it as `page`.")] = None
