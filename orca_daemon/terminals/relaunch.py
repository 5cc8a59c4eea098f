"""What a restart runs: the stored launch, the agent's conversation, or a plain shell. No I/O."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from orca_daemon.agents import Profile, can_resume, identify, resume_argv
from orca_daemon.launch.model import LaunchRequest
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.hosts import Project
from orca_daemon.protocol.terminals import CreateParams
from orca_daemon.terminals.storage.launch import Agent, StoredLaunch
from orca_daemon.terminals.storage.record import Record


class Resumption(NamedTuple):
    agent: Agent
    argv: list[str]


def launched_agent(request: LaunchRequest) -> Agent | None:
    argv = request.params.argv
    profile = identify([argv], request.profiles).profile if argv else None
    return Agent(profile.name, argv, None) if argv and profile else None


def stored_or_plain(
    record: Record, launch: StoredLaunch, find_project: Callable[[str], Project], warnings: list[str]
) -> StoredLaunch:
    if launch.params is None:
        unstored = (
            f"No launch is stored for {record.handle}: an earlier release made it, or "
            "terminal.storeContents was off."
        )
        if record.status == "running":  # a plain shell is no substitute for what would be ended
            raise OrcaError("unsupported", f"{unstored} It was left running.", reason="no_launch")
        warnings.append(f"{unstored} It now has a shell in its last folder.")
        project = find_project(record.project) if record.project else None
        elsewhere = record.local and record.cwd_host  # someone had typed `ssh` there
        plain = CreateParams(project=record.project, cwd=None if elsewhere else record.cwd, log=record.log)
        return replace(launch, params=plain, project=project, shell=None if record.local else record.shell)
    if launch.project and _present(launch.project.name, find_project) != launch.project:
        warnings.append(
            f"The project {launch.project.name} has been changed or removed. This terminal keeps the folder "
            "and the runtime that it was created with."
        )
    return launch


def _present(name: str, find_project: Callable[[str], Project]) -> Project | None:
    try:
        return find_project(name)
    except OrcaError:
        return None


def resumed(
    record: Record, launch: StoredLaunch, profiles: Sequence[Profile], warnings: list[str]
) -> Resumption:
    agent = launch.conversation or launch.agent
    profile = next((profile for profile in profiles if agent and profile.name == agent.profile), None)
    if not (agent and profile):
        raise _refusal(record, "no_agent", "No agent that a profile knows is on record for it.")
    if not profile.resume:
        raise _refusal(record, "no_resume", f"The profile of {profile.name} has no `resume`.")
    if not can_resume(profile, agent.session):
        raise _refusal(
            record,
            "no_session",
            f"No hook has reported a session of {profile.name}. That takes a launch with hooks, and a turn.",
        )
    if not launch.conversation:
        raise _refusal(record, "no_session", f"{profile.name} has had no turn yet.")
    argv, left_out = resume_argv(profile, agent.argv, agent.session, record.handle)
    if left_out:
        warnings.append(
            f"{profile.name} is resumed without {', '.join(dict.fromkeys(left_out))[:200]}, which the "
            "`resumeArgs` of its profile do not list."
        )
    return Resumption(replace(agent, job=0), argv)


def _refusal(record: Record, reason: str, why: str) -> OrcaError:
    message = f"{record.handle} has no conversation to resume, so it was not restarted. {why}"
    return OrcaError("unsupported", message, reason=reason)


def params(record: Record, launch: StoredLaunch, resumption: Resumption | None) -> CreateParams:
    assert launch.params
    asked = replace(launch.params, cols=record.cols, rows=record.rows)
    if not resumption:
        return asked
    cwd, hooks = resumption.agent.cwd or asked.cwd, asked.hooks or record.hooks
    return replace(asked, command=None, argv=resumption.argv, cwd=cwd, hooks=hooks)
