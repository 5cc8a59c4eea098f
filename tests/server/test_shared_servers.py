"""Closing a terminal spares a server that another terminal uses, until the last such terminal closes."""

import asyncio
import shlex
import signal
import socket
import sys

import psutil
import pytest

from tests.repair.helpers import has_ended
from tests.support.programs import need
from tests.terminals.helpers import enter, eventually, run, shell

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems tell less about processes")

# Each prints its address, which is for `CLIENT`. With an argument, the server is itself a client of that.
SERVER = """
import os, socket, sys, threading
family, address = {family}, {address!r}
listener = socket.socket(family)
listener.bind(address)
listener.listen()
if sys.argv[1:]:
    (upstream := socket.socket(family)).connect(eval(sys.argv[1]))
name = listener.getsockname()
print(os.getpid(), repr(name if family == socket.AF_UNIX else ("127.0.0.1", name[1])), flush=True)
def serve(connection):
    while data := connection.recv(100):
        connection.send(data.upper())
while True:
    threading.Thread(target=serve, args=listener.accept()[:1]).start()
"""
CLIENT = """
import socket, sys
address = eval(sys.argv[1])
connection = socket.socket(socket.AF_INET if isinstance(address, tuple) else socket.AF_UNIX)
connection.connect(address)
line = "ready"
while True:
    connection.send(line.encode())
    print(connection.recv(100).decode())
    line = input()
"""
ADDRESSES = {
    "path": (socket.AF_UNIX, "server.sock"),
    "abstract": (socket.AF_UNIX, ""),
    "tcp": (socket.AF_INET, ("127.0.0.1", 0)),
}


@pytest.fixture
def serve(rpc, tmp_path_factory):
    """Start a server from a terminal's shell, and return its process and its address."""

    async def serve(handle, kind="tcp", how="(nohup {} >out 2>&1 &)", *arguments):
        folder, (family, address) = tmp_path_factory.mktemp("s"), ADDRESSES[kind]
        (folder / "server.py").write_text(SERVER.format(family=int(family), address=address))
        (out := folder / "out").touch()
        command = shlex.join([sys.executable, "server.py", *arguments])
        await enter(rpc, handle, f"cd {folder}; {how.format(command)}")
        await eventually(lambda: out.read_text().endswith(("'\n", ")\n")))
        pid, address = out.read_text().splitlines()[-1].split(" ", 1)
        return psutil.Process(int(pid)), repr(str(folder / "server.sock")) if kind == "path" else address

    return serve


async def client(rpc, address):
    handle = await rpc.create(argv=[sys.executable, "-c", CLIENT, address])
    await rpc.wait(handle, "text", pattern="^READY", since=0)
    return handle


async def is_served(rpc, handle):
    return await rpc.wait(
        handle, "text", pattern="^STILL THERE", since=await enter(rpc, handle, "still there")
    )


async def close(rpc, *handles):
    await asyncio.gather(*(rpc.call("terminal.close", terminal=handle) for handle in handles))


@pytest.mark.parametrize("kind", ADDRESSES)
async def test_a_server_lives_while_it_is_used_and_one_that_serves_nobody_ends(daemon, rpc, serve, kind):
    first = await shell(rpc)
    (used, address), (unused, _) = await serve(first, kind), await serve(first, kind)
    second, third = await client(rpc, address), await client(rpc, address)
    await close(rpc, first)
    assert has_ended(unused)
    await close(rpc, second)
    assert await is_served(rpc, third)
    await close(rpc, third)
    assert has_ended(used)
    assert not (daemon.home / "servers.json").exists()


async def test_a_client_in_the_same_terminal_or_in_none_does_not_count(rpc, serve):
    first, _ = await shell(rpc), await shell(rpc)
    server, address = await serve(first)
    own, _ = await serve(first, "tcp", "(nohup {} >out 2>&1 &)", address)
    with socket.create_connection(eval(address)):
        await close(rpc, first)
    assert has_ended(server) and has_ended(own)


async def test_a_client_of_another_terminals_server_ends_and_leaves_the_server(rpc, serve):
    first, second = await shell(rpc), await shell(rpc)
    server, address = await serve(first)
    user, _ = await serve(second, "tcp", "(nohup {} >out 2>&1 &)", address)
    await close(rpc, second)
    assert has_ended(user) and not has_ended(server)


async def test_a_server_that_still_prints_to_the_terminal_ends_with_it(rpc, serve):
    first = await shell(rpc)
    server, address = await serve(first, "tcp", "(trap '' HUP; {} >out)")
    await client(rpc, address)
    await close(rpc, first)
    assert has_ended(server)


async def test_its_supervisor_and_the_server_behind_it_live_too(rpc, serve):
    first = await shell(rpc)
    database, address = await serve(first)
    server, address = await serve(first, "tcp", "(nohup sh -c '\"$@\"; :' - {} >out 2>&1 &)", address)
    processes, second = [database, server, server.parent()], await client(rpc, address)
    await close(rpc, first)
    assert not any(map(has_ended, processes))
    await close(rpc, second)
    assert all(map(has_ended, processes))


async def test_its_heir_ends_it_even_after_leaving_it_and_an_exit_and_a_crash(daemon, rpc, serve):
    first = await shell(rpc)
    server, address = await serve(first, "path", "env -i setsid {} >out")
    second = await client(rpc, address)
    await close(rpc, first)
    assert await is_served(rpc, second)
    await rpc.call("terminal.signal", terminal=second, signal="SIGKILL")
    await rpc.wait(second, "prompt")
    await enter(rpc, second, "exit")
    await rpc.wait(second, "exit")
    daemon.restart(signal.SIGKILL)
    assert not has_ended(server)
    daemon.call("terminal.close", terminal=second)
    assert has_ended(server)


@pytest.mark.parametrize("how", ["together", "stop", "stop with no daemon"])
async def test_closing_everything_ends_it(daemon, rpc, serve, how):
    first = await shell(rpc)
    server, address = await serve(first)
    others = [await client(rpc, address) for _ in range(3)]
    if how == "together":
        await close(rpc, first, *others)
    else:
        if how == "stop with no daemon":
            await close(rpc, first)
            daemon.stop()
        assert daemon.cli("stop", "--close-terminals").returncode == 0
    assert has_ended(server)


async def test_tmux(rpc, tmp_path_factory):
    tmux = f"{need('tmux')} -f /dev/null -S {tmp_path_factory.mktemp('t')}/socket"

    async def attach(session):
        handle = await rpc.create(command=f"{tmux} new -s {session} \"PS1='in $'tmux sh\"")
        await rpc.wait(handle, "text", pattern=r"in \$tmux|\[" + session, since=0)
        return handle

    async def ask(handle, command):
        return (await run(rpc, handle, command))["output"]

    first, second, spectator = await attach("one"), await attach("two"), await shell(rpc)
    server = psutil.Process(int(await ask(spectator, f"{tmux} display -p '#{{pid}}'")))
    await close(rpc, first)
    assert await ask(spectator, f"{tmux} list-sessions -F '#S #{{session_attached}}'") == "one 0\ntwo 1\n"

    # A job that a pane starts later has only the closed terminal's handle to show where it belongs.
    since = await enter(rpc, second, "setsid -f sh -c 'echo job=$$.; exec sleep 600 >&- 2>&- <&-'")
    line = await rpc.wait(second, "text", pattern=r"job=\d+\.", since=since)
    job = psutil.Process(int(line["line"].partition("job=")[2].partition(".")[0]))
    third = await attach("three")
    await close(rpc, second)
    assert not has_ended(server) and not has_ended(job)
    await close(rpc, third)
    assert has_ended(server) and has_ended(job)
