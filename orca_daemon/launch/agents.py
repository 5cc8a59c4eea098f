"""Which of the agents that have a profile are installed."""

from collections.abc import Iterable

from orca_daemon.agents import Profile
from orca_daemon.launch import lookup, paths
from orca_daemon.launch.host import Host
from orca_daemon.protocol.hosts import Agent

# A login profile puts these on PATH, but a daemon that a service started has read none.
_IN_THE_HOME = (".local/bin", ".npm-global/bin", ".bun/bin", ".volta/bin", "bin")
_ELSEWHERE = ("/opt/homebrew/bin", "/usr/local/bin")


def list_agents(host: Host, profiles: Iterable[Profile]) -> list[Agent]:
    windows = host.platform == "win32"
    folders = lookup.search_path(host, host.environ)
    folders += [paths.join(host, host.home, *folder.split("/")) for folder in _IN_THE_HOME]
    folders += [] if windows else _ELSEWHERE
    suffixes = (".exe", ".cmd") if windows else ("",)
    agents = []
    for profile in profiles:
        found = (
            (name, path)
            for name in profile.commands
            for path in lookup.matches(host, name, folders, suffixes)
        )
        command, path = next(found, (next(iter(profile.commands), profile.name), None))
        agents.append(Agent(profile.name, command, path))
    return sorted(agents, key=lambda agent: agent.name)
