"""The present MCP server against a release's daemon, which then makes way for the present one."""

from tests.mcp.session import serving


async def test_an_old_daemon_serves_the_tools_that_it_has(new_daemon, release):
    daemon = new_daemon().start(launcher=[release / "orca"])
    async with serving(daemon) as orca:
        handle = await orca.create(title="work")
        assert (await orca.call("run", terminal="work", command="seq 50000"))["truncated"]
        await orca.call("send", terminal="work", text="echo $((6*7))th", enter=True)
        await orca.until("work", "text", pattern="^42th")
        assert "42th" in (await orca.call("read", terminal="work", limit=5))["lines"]
        assert [terminal["handle"] for terminal in (await orca.call("list"))["terminals"]] == [handle]
        assert await orca.refused("search", pattern="42") == "incompatible_runtime"
        assert "orca stop" in orca.text

        assert daemon.cli("stop").returncode == 0
        assert (await orca.call("search", pattern="^42th"))["matches"]
        await orca.call("close", terminal="work")
