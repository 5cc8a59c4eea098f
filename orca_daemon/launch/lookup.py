"""Finding a program as the host's shells would."""

from collections.abc import Iterator, Mapping, Sequence

from orca_daemon.launch import paths
from orca_daemon.launch.host import Host

_DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin"


def variable(env: Mapping[str, str], name: str, platform: str) -> str:
    """Read a variable, given its name in upper case. Windows ignores the case of names."""
    if platform == "win32":
        return next((value for key, value in env.items() if key.upper() == name), "")
    return env.get(name, "")


def search_path(host: Host, env: Mapping[str, str]) -> list[str]:
    """The folders on PATH. Relative ones are left out: they would depend on where the daemon started."""
    value = variable(env, "PATH", host.platform)
    if host.platform == "win32":
        folders = [folder.strip('"') for folder in value.split(";")]
    else:
        folders = (value or _DEFAULT_PATH).split(":")
    return [folder for folder in folders if paths.is_absolute(host, folder)]


def matches(host: Host, name: str, folders: Sequence[str], suffixes: Sequence[str] = ("",)) -> Iterator[str]:
    for folder in folders:
        for suffix in suffixes:
            if host.is_program(path := paths.join(host, folder, name + suffix)):
                yield path


def on_path(host: Host, name: str) -> Iterator[str]:
    bare = host.platform == "win32" and not name.lower().endswith(".exe")
    return matches(host, name + ".exe" * bare, search_path(host, host.environ))
