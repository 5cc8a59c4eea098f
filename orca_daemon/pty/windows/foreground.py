"""Windows has no foreground job, so this infers one from a terminal's process tree.

It is the newest console program that the shell started, with all under it; failing that, the shell.
A child that runs the shell's own program counts as the shell: Git Bash is a launcher that starts
the real bash.exe, which starts one more for each command.

That last one exits as soon as it has started one of Git Bash's own programs, such as `sleep`, `vim` or the
`sh` of a script, and leaves it without a parent. So there the job is all that began since the last prompt.
"""

from collections.abc import Sequence
from typing import NamedTuple


class Member(NamedTuple):
    pid: int
    parent: int
    name: str
    started: int
    console: bool


def foreground_job(shell: int, members: Sequence[Member], prompted: int | None = None) -> list[int]:
    """Return the job's pids, leader first; none if the shell has gone.

    `prompted` is when the shell last showed its prompt, on the clock of `Member.started`.
    """
    shells = {member.pid: member.name for member in members if member.pid == shell}
    job, recent, aside = list(shells), [], set()
    # In order of age, a parent comes before its children, and one whose pid was reused comes after.
    for member in sorted(members, key=lambda member: (member.pid != shell, member.started)):
        if member.parent in shells and member.name == shells[member.parent]:
            shells[member.pid] = member.name
        if member.pid in shells:
            continue
        if prompted is None or member.started < prompted or member.parent in aside or not member.console:
            aside.add(member.pid)
        else:
            recent.append(member.pid)
        if member.parent in shells and member.console:
            job = [member.pid]
        elif member.parent in job and member.parent != shell:
            job.append(member.pid)
    return recent if recent and shells.get(shell) == "bash.exe" else job
