"""Remembering which conversation a terminal's agent holds, so that a restart can resume it."""

from collections.abc import Callable
from dataclasses import dataclass

import psutil
from msgspec.structs import replace

from orca_daemon.agents import can_resume
from orca_daemon.protocol.local.processes import command_line
from orca_daemon.terminals.program.foreground import Occupant
from orca_daemon.terminals.program.standing import Standing
from orca_daemon.terminals.storage.launch import Agent, StoredLaunch

_IN_A_TURN = ("working", "done")


@dataclass(slots=True)
class Conversations:
    """A conversation stays the one to resume until another agent has had a turn, or has reported its own.

    So neither `claude --version` nor a restart that forgot `resume` makes the terminal forget it.
    """

    launch: StoredLaunch
    on_change: Callable[[], None]

    def note(self, occupant: Occupant, standing: Standing) -> None:
        """Call this whenever the program's state has changed."""
        profile, launch, reports = occupant.profile, self.launch, standing.reports
        if not (profile and occupant.job):
            return
        agent = launch.agent
        if not (agent and agent.profile == profile.name and agent.job in (0, occupant.job)):
            agent = _typed_agent(profile.name, occupant.pid)
        agent = replace(agent, job=occupant.job, session=reports.session or agent.session)

        conversation, winner = launch.conversation, standing.winner
        # Output alone gives `working` too, but says nothing of a turn.
        has_turn = (winner.state in _IN_A_TURN and winner.source != "output") or reports.answer is not None
        if has_turn or (agent.session and not profile.resume_needs_turn):
            conversation = agent if can_resume(profile, agent.session) else None
        if (agent, conversation) != (launch.agent, launch.conversation):
            launch.agent, launch.conversation = agent, conversation
            self.on_change()


def _typed_agent(profile: str, pid: int) -> Agent:
    """One that no `argv` named, so that only the system knows its arguments and its folder."""
    try:
        process = psutil.Process(pid)
        argv, cwd = command_line(process), process.cwd()
        "".join([*argv, cwd]).encode()  # JSON cannot carry what is not UTF-8
    except (psutil.Error, OSError, UnicodeError):
        return Agent(profile, [], None)
    return Agent(profile, argv if any(argv[1:]) else argv[:1], cwd)  # a program may blank its arguments
