import pytest

from orca_daemon.launch import check_project
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.hosts import HostRuntime, ProjectAddParams, SshRuntime, WslRuntime
from tests.support.hosts import posix, project, windows


@pytest.mark.parametrize(
    ("host", "path", "runtime", "expected"),
    [
        (posix(folders=["/app"]), "/app/./", None, project("/app")),
        (posix(), "~", HostRuntime(), project("/home/me")),
        (windows(), "C:/work/", None, project(r"C:\work")),
        (windows([]), "/srv/app/", WslRuntime("Ubuntu"), project("/srv/app", "wsl", distro="Ubuntu")),
        (
            posix(),
            "~/app",
            SshRuntime("::1", "me", 22),
            project("~/app", "ssh", host="::1", user="me", port=22),
        ),
        (
            posix(files=["/home/me/config"]),
            "/srv",
            SshRuntime("box", config_file="~/config"),
            project("/srv", "ssh", host="box", config_file="/home/me/config"),
        ),
    ],
)
def test_a_project_is_normalised_without_a_probe(host, path, runtime, expected):
    assert check_project(ProjectAddParams("app", path, runtime), host) == expected
    assert not host.probes


@pytest.mark.parametrize(
    ("host", "name", "path", "runtime", "cause"),
    [
        (posix(), "a\x1b", "~", None, "control character"),
        (posix(), " a", "~", None, "space"),
        (posix(), "a", "src", None, "absolute"),
        (posix(), "a", "/gone", None, "does not exist"),
        (posix(), "a", "/a\0", None, "NUL"),
        (posix(), "a", "/a", WslRuntime("Ubuntu"), "Windows host"),
        (windows(), "a", "/home/me", None, "absolute"),
        (windows(), "a", "src", WslRuntime("Ubuntu"), "absolute"),
        (windows(), "a", "/a", WslRuntime("--exec"), "distro"),
        (windows(), "a", r"\\wsl$\Debian\a", WslRuntime("Ubuntu"), "not in Ubuntu"),
        (posix(), "a", "src", SshRuntime("box"), "absolute"),
        (posix(), "a", "/a", SshRuntime("-oProxyCommand=a"), "SSH host"),
        (posix(), "a", "/a", SshRuntime("a b"), "SSH host"),
        (posix(), "a", "/a", SshRuntime("a$(b)"), "SSH host"),
        (posix(), "a", "/a", SshRuntime("box\n"), "SSH host"),
        (posix(), "a", "/a", SshRuntime("box", "-F"), "SSH user"),
        (posix(), "a", "/a", SshRuntime("box", port=0), "port"),
        (posix(), "a", "/a", SshRuntime("box", port=65536), "port"),
        (posix(), "a", "/a", SshRuntime("box", config_file="/gone"), "configFile"),
    ],
)
def test_a_bad_project_names_its_cause(host, name, path, runtime, cause):
    with pytest.raises(OrcaError, match=cause):
        check_project(ProjectAddParams(name, path, runtime), host)


def test_the_ssh_command_line():
    over_ssh = project("/srv", "ssh", host="box", user="me", port=2222, config_file="/config")
    plan = posix(files=["/config"]).plan(None, over_ssh, cwd="app", argv=["agent", "a\nb"])
    assert plan.argv[-9:-1] == ["-F", "/config", "-l", "me", "-p", "2222", "--", "box"]
    assert plan.argv[-1].isprintable()
    assert (plan.cwd, plan.startup, plan.local) == ("/srv/app", None, False)


def test_a_stored_host_that_is_an_option_is_refused_at_launch_too():
    assert posix().refusal(None, project("/", "ssh", host="-V")).code == "invalid_argument"


def test_ssh_refuses_what_it_cannot_deliver():
    over_ssh = project("/", "ssh", host="box")
    assert "A-B" in posix().refusal(None, over_ssh, env={"A-B": "1"}).message
    assert "OpenSSH" in windows().refusal(None, over_ssh).message


async def test_a_project_gives_its_terminals_their_folder(daemon, rpc, tmp_path):
    (tmp_path / "my app" / "src").mkdir(parents=True)
    await rpc.call("project.add", name="app", path=f"{tmp_path}/my app/")
    handle = await rpc.create(project="app", cwd="src")
    assert (await rpc.call("terminal.run", terminal=handle, command="pwd"))["output"].strip() == (
        f"{tmp_path}/my app/src"
    )


async def test_a_refused_create_leaves_nothing(daemon, rpc, tmp_path):
    (tmp_path / "file").touch()
    await rpc.call("project.add", name="far", path="/srv", runtime={"kind": "ssh", "host": "127.0.0.1"})
    for params, code, cause in [
        ({"project": "far", "shell": "cmd"}, "shell_refused", "SSH"),
        ({"shell": "bash", "cwd": "/gone"}, "shell_refused", "Windows"),
        ({"shell": "/bin/bash"}, "invalid_argument", "no path"),
        ({"project": "gone"}, "project_not_found", "gone"),
        ({"cwd": f"{tmp_path}/gone"}, "invalid_argument", "does not exist"),
        ({"cwd": f"{tmp_path}/file"}, "invalid_argument", "is not a folder"),
        ({"cwd": "/" + "a" * 5000}, "invalid_argument", "too long"),
        ({"argv": ["echo", "\0"]}, "invalid_argument", "NUL"),
        ({"argv": ["echo", "a" * 131_072]}, "limit_exceeded", "131,071"),
    ]:
        error = await rpc.refused("terminal.create", **params)
        assert (error.code, cause in error.message) == (code, True), error.message
    daemon.configure('[terminal]\nshell = "/gone/zsh"\n')
    assert "/gone/zsh" in (await rpc.refused("terminal.create")).message
    assert (await rpc.call("terminal.list"))["terminals"] == []
