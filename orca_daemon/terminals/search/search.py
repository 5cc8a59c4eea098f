"""A search over several terminals, one after the other, so that only one is in memory for it at a time."""

import time
from collections.abc import Callable, Sequence

from orca_daemon.concurrency import Share
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.search import Searched, SearchParams, SearchResult
from orca_daemon.terminals.logs.text import Text
from orca_daemon.terminals.search.matcher import Matcher
from orca_daemon.terminals.search.scan import Findings, Scan
from orca_daemon.terminals.terminal import Terminal

MAX_SECONDS = 30.0


async def search(terminals: Sequence[Terminal], params: SearchParams, share: Share) -> SearchResult:
    matcher = await share.run(lambda: Matcher(params))
    findings, deadline = Findings(), time.monotonic() + MAX_SECONDS
    searched: list[Searched] = []
    warnings: list[str] = []
    for terminal in terminals:
        if not terminal.life.listed:  # it has been closed meanwhile
            continue
        searched.append(one := Searched(terminal.record.handle, terminal.record.title, 0, truncated=False))
        try:
            done = await _run(Scan(params, matcher, findings, one), terminal.text, share, deadline)
        except OrcaError as error:
            if error.code != "storage_failed":
                raise
            one.truncated = True
            warnings.append(f"{one.terminal} was not searched. {error}")
            continue
        if not done:
            one.truncated = True
            warnings.append(
                f"The search reached its limit of {MAX_SECONDS:.0f} seconds in {one.terminal}, and stopped. "
                "Search fewer terminals, or use a simpler pattern."
            )
        if findings.full or not done:
            break
    truncated = any(one.truncated for one in searched)
    return SearchResult(findings.matches, searched, findings.limited, truncated, warnings)


async def _run(scan: Scan, text: Text, share: Share, deadline: float) -> bool:
    """Say whether it was done in time."""

    def begin() -> Callable[[], bool]:
        scan.begin(text.freeze())
        return scan.step

    prepare = begin
    while time.monotonic() < deadline:
        if not await share.run_in_thread(prepare):
            return True
        prepare = lambda: scan.step  # noqa: E731
    return False
