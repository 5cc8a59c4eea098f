"""`terminal.restart` in a release's home, and under its keeper."""

import signal

from tests.restart.jobs import Job, has_run
from tests.terminals.helpers import enter, lines, run, shell, show


async def test_old_terminals_get_a_shell_and_new_ones_their_launch(new_daemon, release, tmp_path):
    daemon = new_daemon().start(launcher=[release / "orca"])
    rpc = await daemon.connect()
    old = await shell(rpc)
    await run(rpc, old, f"cd {tmp_path}; echo before")
    keeper = daemon.keeper()
    await daemon.disconnect()
    rpc = await daemon.restart().connect()

    assert not (await show(rpc, old))["restartable"]
    assert (await rpc.refused("terminal.restart", terminal=old, force=True)).data["reason"] == "no_launch"
    await enter(rpc, old, "exit")
    await rpc.wait(old, "exit")
    (warning,) = (await rpc.call("terminal.restart", terminal=old))["warnings"]
    assert "No launch is stored" in warning
    assert (await run(rpc, old, "echo $PWD $PPID"))["output"] == f"{tmp_path} {keeper.pid}\n"
    assert "before" in await lines(rpc, old)

    job = Job(tmp_path)
    new, descriptors = await rpc.create(argv=job.argv, env={"STAY": "1"}), set()
    for count in (1, 2, 3):
        await has_run(rpc, new, count)
        descriptors.add(keeper.num_fds())
        await rpc.call("terminal.restart", terminal=new, force=True)
    await has_run(rpc, new, 4)
    await daemon.disconnect()
    rpc = await daemon.restart(signal.SIGKILL).connect()
    assert await lines(rpc, new) == ["RUN 1", "RUN 2", "RUN 3", "RUN 4"]
    assert ((await show(rpc, new))["status"], daemon.keeper(), len(descriptors)) == ("running", keeper, 1)
    await daemon.disconnect()
