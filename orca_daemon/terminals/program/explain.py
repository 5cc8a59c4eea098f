"""`terminal.explain`: what each source says now, and which of them the state rests on."""

from orca_daemon.protocol import programs as wire
from orca_daemon.terminals.program import status_protocol
from orca_daemon.terminals.program.opinion import Opinion
from orca_daemon.terminals.program.tracker import REPORT_RULE, Tracker


def explain(tracker: Tracker | None, warnings: list[str]) -> wire.ExplainResult:
    if tracker:
        tracker.look(thorough=True)
    if not (tracker and (stay := tracker.stay)):
        return wire.ExplainResult(None, None, [], None, None, warnings)
    standing = stay.standing
    call, record, rules = standing.ranked()
    password, starting, output = tracker.lower_opinions()
    no_rule = "no rule matches" if stay.profile else "no profile recognises the program"
    opinions = [
        _on_wire(call, "report", REPORT_RULE),
        _on_wire(record, "report", status_protocol.RULE),
        _on_wire(rules or (starting if stay.profile else None), "profile", no_rule),
        _on_wire(password or (None if stay.profile else starting), "tty", "no password is being read"),
        _on_wire(output),
    ]
    winner = _on_wire(standing.winner)
    return wire.ExplainResult(
        stay.program, winner, opinions, stay.profile, standing.reports.session, warnings
    )


def _on_wire(opinion: Opinion | None, source: str = "", silence: str = "") -> wire.Opinion:
    if opinion is None:
        return wire.Opinion(source, silence, None, None, None)
    return wire.Opinion(opinion.source, opinion.rule, opinion.state, opinion.reason, opinion.message)
