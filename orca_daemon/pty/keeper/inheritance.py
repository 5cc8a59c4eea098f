"""Undoing what the keeper inherited from whoever first started the daemon, since every program would too.

That may have been a cron job under `nice`, or an agent's tool under `ulimit -t`. The system lets only a
privileged process regain a priority or a hard limit, so those steps may fail.
"""

import contextlib
import os
import resource
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

_UNLIMITED = resource.RLIM_INFINITY
# The soft limits of a fresh login. The one on open files comes with each spawn.
_USUAL_LIMITS = {
    resource.RLIMIT_AS: _UNLIMITED,
    resource.RLIMIT_CORE: 0,
    resource.RLIMIT_CPU: _UNLIMITED,
    resource.RLIMIT_DATA: _UNLIMITED,
    resource.RLIMIT_FSIZE: _UNLIMITED,
    resource.RLIMIT_RSS: _UNLIMITED,
    resource.RLIMIT_STACK: 8 * 2**20,
}
_USUAL_UMASK = 0o022


def shed() -> None:
    os.umask(_USUAL_UMASK)
    for kind, usual in _USUAL_LIMITS.items():
        _set_limit(kind, usual)
    processes = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    _set_limit(resource.RLIMIT_NPROC, processes)
    with contextlib.suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, 0, 0)
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # a container's share of the processors still holds
            os.sched_setaffinity(0, range(os.sysconf("SC_NPROCESSORS_CONF")))
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def _set_limit(kind: int, soft: int) -> None:
    """Come as near to that soft limit as is allowed."""
    hard = resource.getrlimit(kind)[1]
    for limits in ((soft, hard), (soft, _UNLIMITED), (hard, hard)):
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, limits)
            return
