"""Made-up hosts for the planner, so that every platform's rules can be tested on any."""

from dataclasses import replace

from orca_daemon.launch import plan_launch
from orca_daemon.launch.model import LaunchRequest
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.hosts import Project, ProjectRuntime
from orca_daemon.protocol.terminals import CreateParams

PWSH = r"C:\Program Files\PowerShell\7\pwsh.exe"
POWERSHELL = r"C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe"
GIT_BASH = r"C:\Program Files\Git\bin\bash.exe"
CMD = r"C:\Windows\System32\cmd.exe"
WSL = r"C:\Windows\System32\wsl.exe"
WSL_BASH = r"C:\Windows\System32\bash.exe"
NPM = r"C:\Users\me\AppData\Roaming\npm"
TOOL = r"C:\tools\tool.exe"

POSIX_SHELLS = ("bash", "zsh", "fish", "dash", "nu", "ksh", "sh", "pwsh")


class FakeHost:
    arg_max = 2**21
    python = "python"
    is_service = False

    def __init__(self, platform, home, environ, files, folders):
        self.platform, self.home, self.environ = platform, home, environ
        self.state = self._join(home, "state")
        self.files = {self._key(path): text for path, text in files.items()}
        self.folders = {self._key(path) for path in (home, *folders)}
        self.links = {}
        self.distros = "Ubuntu\r\ndocker-desktop\r\nDebian\r\n"
        self.wsl_folders = {"/home/me", "/home/me/app", "/mnt/c/Users/me", "/mnt/c/work"}
        self.policies = {PWSH: b"RemoteSigned\r\n", POWERSHELL: b"Restricted\r\n"}
        self.probes, self.looked_at, self.log = [], [], []

    def _join(self, *parts):
        return ("\\" if self.platform == "win32" else "/").join(parts)

    def _key(self, path):
        return path.lower().rstrip("\\") if self.platform == "win32" else path

    def is_file(self, path):
        return self._key(path) in self.files

    is_program = is_file

    def real_path(self, path):
        return self.links.get(path, path)

    def read_head(self, path):
        return self.files.get(self._key(path), "")

    def folder_problem(self, path):
        self.looked_at.append(path)
        return None if self._key(path) in self.folders else "does not exist"

    def output_of(self, argv, seconds, *, remember=False):
        self.probes.append((list(argv), seconds, remember))
        if "--list" in argv:
            return self.distros and self.distros.encode("utf-16-le")
        if "test" in argv:
            self.looked_at.append(argv[-1])
            return b"" if argv[-1] in self.wsl_folders else None
        return self.policies[argv[0]]

    def log_once(self, message):
        self.log.append(message)

    def plan(self, setting=None, project=None, marks=True, profiles=(), login=None, **params):
        request = LaunchRequest(CreateParams(**params), project, "t1", self.state, setting, marks, profiles)
        return plan_launch(replace(request, login=login) if login else request, self)

    def refusal(self, *arguments, **params):
        try:
            plan = self.plan(*arguments, **params)
        except OrcaError as error:
            return error
        raise AssertionError(f"planned {plan}")


def posix(platform="linux", shells=POSIX_SHELLS, files=(), folders=(), **environ):
    programs = [*(f"/usr/bin/{name}" for name in (*shells, "ssh")), *files]
    return FakeHost(
        platform, "/home/me", {"PATH": "/usr/bin", **environ}, dict.fromkeys(programs, ""), folders
    )


def windows(shells=(PWSH, POWERSHELL, GIT_BASH, CMD, WSL, WSL_BASH), files=None, folders=(), **environ):
    environ = {
        "Path": rf"C:\Windows\System32;C:\tools;{NPM}",
        "SystemRoot": r"C:\Windows",
        "ProgramFiles": r"C:\Program Files",
        **environ,
    }
    files = dict.fromkeys((*shells, TOOL), "") | (files or {})
    return FakeHost("win32", r"C:\Users\me", environ, files, (r"C:\work", *folders))


def project(path, kind="host", **runtime):
    return Project("app", path, ProjectRuntime(kind, **runtime))
