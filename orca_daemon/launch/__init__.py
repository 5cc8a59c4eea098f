"""From a request and the host's facts to a launch plan or a refusal. Nothing here starts a terminal."""

from orca_daemon.launch.agents import list_agents
from orca_daemon.launch.host import Host, LocalHost
from orca_daemon.launch.planner import describe_plan, plan_launch
from orca_daemon.launch.projects import check_project
from orca_daemon.launch.shells.detection import check_default_shell, list_shells
from orca_daemon.launch.shells.first_line import reword_launch
from orca_daemon.launch.shells.old_run import plan_run

__all__ = [
    "Host",
    "LocalHost",
    "check_default_shell",
    "check_project",
    "describe_plan",
    "list_agents",
    "list_shells",
    "plan_launch",
    "plan_run",
    "reword_launch",
]
