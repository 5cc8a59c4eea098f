"""Profiles of coding agents, which are data, and the rules that apply them. No I/O and no event loop."""

from orca_daemon.agents.hooks import Hooked, Site, add_hooks
from orca_daemon.agents.identity import Identity, identify, program_index
from orca_daemon.agents.padding import pad_prompt
from orca_daemon.agents.parsing import ProfileError, parse_profile
from orca_daemon.agents.profile import Profile
from orca_daemon.agents.resuming import can_resume, resume_argv
from orca_daemon.agents.verdict import Verdict, judge
from orca_daemon.agents.view import View

__all__ = [
    "Hooked",
    "Identity",
    "Profile",
    "ProfileError",
    "Site",
    "Verdict",
    "View",
    "add_hooks",
    "can_resume",
    "identify",
    "judge",
    "pad_prompt",
    "parse_profile",
    "program_index",
    "resume_argv",
]
