"""Which shell a new terminal gets.

If the request names a shell that does not fit the project's runtime, it is refused. No other is put in its
place.
"""

from orca_daemon.launch import paths
from orca_daemon.launch.host import Host
from orca_daemon.launch.model import LaunchRequest
from orca_daemon.launch.shells import detection
from orca_daemon.launch.shells.detection import InstalledShell, refused
from orca_daemon.protocol.shells import selected_shell


def check_selection(request: LaunchRequest, host: Host) -> None:
    """Raise the first refusal that applies. Whether the shell is installed is left to `choose_shell`."""
    if request.params.shell is None:
        return
    name = selected_shell(request.params.shell)
    kind = request.project and request.project.runtime.kind
    refusals = (
        ("ssh", kind == "ssh", "the project's terminals run over SSH, in that host's login shell"),
        (
            "platform",
            host.platform != "win32",
            f"shell selection is for Windows hosts, and this one is {host.platform}. Set terminal.shell to "
            "change the default, or pass a command to run a program",
        ),
        (
            "wsl_path",
            name != "wsl" and _distro_of_folder(request) is not None,
            "the folder is inside WSL, and this is a Windows shell. Choose wsl",
        ),
        ("project_runtime", kind == "wsl" and name != "wsl", "the project runs in WSL"),
        ("project_runtime", kind == "host" and name == "wsl", "the project runs on the Windows host"),
    )
    for reason, applies, why in refusals:
        if applies:
            raise refused(reason, f"The shell {request.params.shell} is refused: {why}.")


def _distro_of_folder(request: LaunchRequest) -> str | None:
    folders = (request.params.cwd, request.project and request.project.path)
    return next((share[0] for folder in folders if folder and (share := paths.wsl_share(folder))), None)


def choose_shell(request: LaunchRequest, host: Host, warnings: list[str]) -> InstalledShell:
    project, setting = request.project, request.default_shell
    if project and project.runtime.kind == "wsl":
        return detection.wsl_shell(host, project.runtime.distro)
    if request.params.shell is not None:
        name = selected_shell(request.params.shell)
        if name == "wsl":
            return detection.wsl_shell(host, _distro_of_folder(request))
        if shell := detection.find_shell(host, name):
            return shell
        raise refused(
            "not_installed", f"{name} is not installed on this host. `orca shell list` shows what is."
        )
    if project and setting and detection.names_wsl(host, setting):
        shell = detection.detected_shell(host, warnings)
        warnings.append(
            f"terminal.shell names WSL, but the project runs on the Windows host, so {shell.name} is used."
        )
        return shell
    return detection.default_shell(host, setting, warnings)
