"""`orca doctor`."""

import http.client
from collections.abc import Iterator

import psutil

from orca_cli import output
from orca_cli.context import Context
from orca_cli.doctor import host, shells, web
from orca_cli.doctor.finding import Finding
from orca_cli.flags import verb
from orca_daemon.protocol.errors import OrcaError


@verb(
    "Check the install, the daemon, shells, agents and the UI, and say how to mend each fault.",
    examples=["orca doctor", "orca doctor --environment work --json"],
)
def doctor(context: Context) -> int:
    findings = []
    for finding in _examine(context):
        findings.append(finding)
        if not context.as_json:  # at once, since a shell that hangs takes a while to give up on
            output.print_lines(_lines(finding))
    faults = sum(finding.status == "fault" for finding in findings)
    context.show(
        {"faults": faults, "findings": [finding._asdict() for finding in findings]},
        lambda: ["", f"{faults or 'No'} fault{'s' * (faults != 1)}."],
    )
    return 1 if faults else 0


def _lines(finding: Finding) -> Iterator[str]:
    label = "FAULT" if finding.status == "fault" else finding.status
    yield f"{label:<7}{finding.check:<10}{output.one_line(finding.message)}"
    if finding.remedy:
        yield " " * 17 + output.one_line(finding.remedy)


def _examine(context: Context) -> Iterator[Finding]:
    local = context.daemon_is_local
    yield from host.install()
    # First, since a daemon whose keeper is suspended is slow to answer, and can start no shell.
    keeper = list(_guarded("keeper", host.keeper(context.home))) if local else []
    yield from keeper
    try:
        status = context.call("status.get", {})
    except OrcaError as error:
        yield host.unreachable(error, context.home, local=local)
        return
    yield from host.daemon(status, local=local)
    if all(finding.status != "fault" for finding in keeper):
        yield from _guarded("shell", shells.shells_and_agents(context, status))
    yield from _guarded("ui", web.ui(context))
    yield from web.listener(status)


def _guarded(check: str, findings: Iterator[Finding]) -> Iterator[Finding]:
    """A check that breaks down must not hide those after it."""
    try:
        yield from findings
    except (OrcaError, OSError, psutil.Error, http.client.HTTPException) as error:
        yield Finding(
            check, "fault", f"The check could not finish. {error}", "Mend the above, and try again."
        )
