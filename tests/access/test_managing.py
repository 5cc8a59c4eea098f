"""Naming devices, withdrawing codes, saving environments, and hearing of all that."""

from tests.support import cli
from tests.support.transports import LISTEN, connect_device, fetch, pair


def redeem(daemon, code):
    return fetch(f"{daemon.url}/pair", {"code": code, "name": "its own name"})


async def hears(rpc, topic):
    """Return the topics that came before it."""
    topics = []
    while (heard := (await rpc.notification())[1]["topic"]) != topic:
        topics.append(heard)
    return topics


def test_a_device_is_named_by_the_owner(daemon):
    code = cli.result(daemon, "pair", "--name", "tablet")["code"]
    assert redeem(daemon, code).json["device"]["name"] == "tablet"
    cli.result(daemon, "device", "rename", "tablet", "kitchen")
    assert [device["name"] for device in daemon.restart().call("device.list")["devices"]] == ["kitchen"]


def test_a_code_ends_only_when_it_is_withdrawn(daemon):
    first, second, link = (daemon.call(method)["url"] for method in ("pairing.create",) * 2 + ("ui.link",))
    for code in (second, link):
        assert daemon.call("pairing.withdraw", code=code)["withdrawn"]
        assert redeem(daemon, code).status == 401
    assert redeem(daemon, first).status == 200
    assert not daemon.call("pairing.withdraw", code=first)["withdrawn"]


async def test_changes_to_the_host_are_announced_to_those_who_may_read_them(daemon, rpc, new_daemon):
    viewer = await connect_device(daemon, pair(daemon, "view")["token"])
    for each in (rpc, viewer):
        await each.call("host.subscribe")
    pair(daemon)
    await hears(rpc, "devices")
    far = new_daemon().start(*LISTEN)
    code = far.call("pairing.create")["code"]
    await rpc.call("environment.add", name="far", pairingCode=code)
    await hears(rpc, "environments")
    assert (await rpc.refused("environment.add", name="again", pairingCode=code)).code == "invalid_argument"
    assert cli.result(daemon, "status", "--environment", "far")["pid"] == far.process.pid
    await rpc.call("environment.remove", name="far")
    assert (await rpc.call("environment.list"))["environments"] == []
    await rpc.call("project.add", name="here", path=str(daemon.user_home))
    assert await hears(viewer, "projects") == []
    await viewer.close()


def test_installed_agents_are_found_outside_the_daemons_path(daemon):
    program = daemon.user_home / ".local/bin/mine"
    program.parent.mkdir(parents=True)
    program.touch(0o755)
    profiles = daemon.home / "agents"
    profiles.mkdir()
    (profiles / "mine.toml").write_text("")
    (profiles / "absent.toml").write_text("")
    found = {agent["name"]: agent["path"] for agent in daemon.call("agent.list")["agents"]}
    assert (found["mine"], found["absent"]) == (str(program), None)
