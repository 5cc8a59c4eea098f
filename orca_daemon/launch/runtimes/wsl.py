"""Terminals inside a WSL distro: wsl.exe starts the distro's login shell."""

import posixpath
from collections.abc import Mapping, Sequence

from orca_daemon.launch import checks, lookup, paths
from orca_daemon.launch.host import WSL_BOOT_SECONDS, Host
from orca_daemon.launch.runtimes import far_side
from orca_daemon.launch.runtimes.windows import shims
from orca_daemon.launch.shells.detection import InstalledShell


def linux_folder(path: str, distro: str, what: str) -> str:
    """Name a folder as `distro` does."""
    share = paths.wsl_share(path)
    if share and share[0].lower() != distro.lower():
        raise checks.invalid(f"{what} {path!r} is in the WSL distro {share[0]}, not in {distro}.")
    if not share and paths.is_unc(path):
        raise checks.invalid(f"{what} {path!r} is a network share, which WSL cannot start in.")
    return paths.for_wsl(path) if paths.is_windows_path(path) else path


def working_folder(cwd: str | None, base: str, shell: InstalledShell, host: Host) -> str:
    assert shell.distro
    folder = posixpath.join(*(linux_folder(path, shell.distro, "cwd") for path in (base, cwd or ".")))
    folder = posixpath.normpath(folder)
    # Given a missing folder, wsl.exe prints a note and starts in another, so we check first. We ask inside
    # the distro, because the \\wsl$ share does not show its links and mounted drives.
    probe = [shell.path, "-d", shell.distro, "--exec", "test", "-d", folder]
    if host.output_of(probe, WSL_BOOT_SECONDS) is None:
        raise checks.invalid(f"cwd {folder!r} is not a folder in the WSL distro {shell.distro}.")
    return folder


def client_argv(shell: InstalledShell, folder: str, host: Host, *, prompt_marks: bool) -> list[str]:
    argv = [shell.path, "-d", str(shell.distro), "--cd", folder]
    if not prompt_marks:
        return argv
    # With --exec no shell reads these words, and WSL still sets SHELL to the user's login shell.
    argv += [
        "--exec",
        "/bin/sh",
        "-c",
        far_side.RUNS_FIRST_WORD,
        "sh",
        far_side.script_word(prompt_marks=True),
    ]
    return far_side.with_hooks(lambda hooks: [*argv, *hooks], host)


def shared_variables(given: Mapping[str, str], env: Mapping[str, str]) -> dict[str, str]:
    """Only the variables that WSLENV lists cross into the distro."""
    for name in given:
        if ":" in name or "/" in name:
            raise checks.invalid(f"env has the name {name[:80]!r}, and WSL cannot take one with : or /.")
    listed = [entry for entry in lookup.variable(env, "WSLENV", "win32").split(":") if entry]
    known = {entry.partition("/")[0] for entry in listed}
    return {"WSLENV": ":".join([*listed, *(name for name in given if name not in known)])}


def check_program(program: str) -> None:
    if program.lower().endswith(shims.BATCH_SUFFIXES):
        raise checks.invalid(
            f"WSL cannot start the batch file {program!r}. Install the program in the distro or as an .exe, "
            "or use a Windows shell."
        )


def adapt_argv(argv: Sequence[str]) -> list[str]:
    """A Windows path starts the Windows program; any other name is for the distro to find."""
    program, *arguments = argv
    return [paths.for_wsl(program) if paths.is_windows_path(program) else program, *arguments]
