"""Windows has no foreground job, so this infers one from a terminal's process tree.

It is the newest console program that the shell started, with all under it; failing that, the shell.
A child that runs the shell's own program counts as the shell: Git Bash is a launcher that starts
the real bash.exe, which starts one more for each command.
"""

from collections.abc import Sequence
from typing import NamedTuple


class Member(NamedTuple):
    pid: int
    parent: int
    name: str
    started: int
    console: bool


def foreground_job(shell: int, members: Sequence[Member]) -> list[int]:
    """Return the job's pids, leader first; none if the shell has gone."""
    shells = {member.pid: member.name for member in members if member.pid == shell}
    job = list(shells)
    # In order of age, a parent comes before its children, and one whose pid was reused comes after.
    for member in sorted(members, key=lambda member: (member.pid != shell, member.started)):
        if member.parent in shells and member.name == shells[member.parent]:
            shells[member.pid] = member.name
        elif member.parent in shells and member.console:
            job = [member.pid]
        elif member.parent in job and member.parent != shell:
            job.append(member.pid)
    return job
