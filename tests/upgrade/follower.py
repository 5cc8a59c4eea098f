"""A program written for the first release. The daemon is upgraded once it has printed `following`."""

import asyncio

from orca_client import AsyncClient, Changed, Client, Exited, LinkChanged, OrcaError, Output, Reset

with Client(autostart=False) as orca, orca.events_subscribe() as events:
    command = "seq 1000; echo half; read word; echo got-$word; seq 1000; (exit 3)"
    handle = orca.terminal_create(command=command, exit_with_command=True, title="followed").terminal.handle
    assert orca.terminal_wait(handle, "text", pattern="^half", since=0).satisfied
    received, links = b"", []
    with orca.terminal_subscribe(handle, offset=0, lossless=True) as stream:
        print("following", flush=True)
        for event in stream:
            assert not isinstance(event, Reset)
            if isinstance(event, Output):
                assert event.offset == len(received)
                received += event.data
            elif isinstance(event, LinkChanged):
                links.append(event.connected)
                if event.connected:
                    stream.write(b"more\r")
    assert isinstance(event, Exited) and event.exit_code == 3
    assert links == [False, True]
    numbers = b"".join(b"%d\r\n" % n for n in range(1, 1001))
    assert numbers + b"half\r\nmore\r\ngot-more\r\n" + numbers in received
    next(e for e in events if isinstance(e, Changed) and e.terminal.status == "exited")


async def main():
    async with AsyncClient(autostart=False) as orca:
        assert "got-more" in (await orca.terminal_read("followed")).lines
        assert "1000" in (await orca.terminal_snapshot("followed")).ansi
        await orca.terminal_close("followed")
        try:
            await orca.terminal_show(handle)
        except OrcaError as error:
            assert error.code == "terminal_not_found"
        await orca.project_add("home", "~")
        await orca.terminal_create(title="new", project="home")
        await orca.terminal_resize("new", 90, 20)
        assert (await orca.terminal_run("new", "stty size")).output == "20 90\n"
        assert [terminal.title for terminal in (await orca.terminal_list()).terminals] == ["new"]
        # Each of these raises if this client cannot decode the answer.
        await orca.terminal_plan(command="true")
        for read in (orca.shell_list, orca.settings_get, orca.project_list, orca.device_list):
            await read()
        print("done with", (await orca.status_get()).pid)


asyncio.run(main())
