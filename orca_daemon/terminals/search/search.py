"""A search over several terminals, one after the other, so that only one is in memory for it at a time."""

import time
from collections.abc import Callable

from orca_daemon.concurrency import Share
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.search import SearchParams, SearchResult
from orca_daemon.terminals.logs.text import Text
from orca_daemon.terminals.pool import Pool
from orca_daemon.terminals.search.matcher import Matcher
from orca_daemon.terminals.search.page import Page
from orca_daemon.terminals.search.scan import Findings, Scan

MAX_SECONDS = 30.0


async def search(pool: Pool, handles: list[str], params: SearchParams, share: Share) -> SearchResult:
    matcher = await share.run(lambda: Matcher(params))
    findings, deadline = Findings(), time.monotonic() + MAX_SECONDS
    result = SearchResult(findings.matches, [], limited=False, truncated=False, warnings=[])
    for start in _starts(handles, params.page):
        try:
            terminal = pool.find(start.terminal)  # only now, since it may have been closed or restarted
        except OrcaError:
            continue
        scan = Scan(params, matcher, findings, start, terminal.record.title)
        result.searched.append(scan.searched)
        try:
            if not await _run(scan, terminal.text, share, deadline):
                scan.searched.truncated = True
                result.warnings.append(
                    f"The search reached its limit of {MAX_SECONDS:.0f} seconds in {start.terminal}, and "
                    "stopped. Search fewer terminals, or use a simpler pattern."
                )
                break
        except OrcaError as error:
            if error.code != "storage_failed":
                raise
            scan.searched.truncated = True
            result.warnings.append(f"{start.terminal} was not searched. {error}")
        if findings.full:
            result.next_page = str(scan.next_page)
            break
    result.limited, result.truncated = findings.limited, any(one.truncated for one in result.searched)
    return result


def _starts(handles: list[str], page: str | None) -> list[Page]:
    if page is None:
        return [Page(handle) for handle in handles]
    first = Page.parse(page)
    if first.terminal not in handles:
        raise OrcaError(
            "invalid_argument",
            f"That page is in {first.terminal}, which is closed or is not part of this search. Start again.",
        )
    return [first, *[Page(handle) for handle in handles[handles.index(first.terminal) + 1 :]]]


async def _run(scan: Scan, text: Text, share: Share, deadline: float) -> bool:
    """Say whether it was done in time."""

    def prepare_step() -> Callable[[], bool]:
        if not scan.begun:
            scan.begin(text.freeze())
        return scan.step

    while time.monotonic() < deadline:
        if not await share.run_in_thread(prepare_step):
            return True
    return False
