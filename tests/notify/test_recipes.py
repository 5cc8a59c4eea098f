"""The recipes for `notify.command` in the docs, with a stand-in for each service."""

import json
import os
import re
import tomllib
from pathlib import Path

import pytest
from aiohttp import test_utils, web

from tests.support.programs import need

DOCS = Path(__file__).parents[2] / "docs" / "notifications.md"
TEXT = """-u <b>é & "$(touch ran)" '\\n"""


def recipe(comment):
    (block,) = re.findall(rf"```toml\n(\[notify\]\n# {comment}.*?)```", DOCS.read_text(), re.DOTALL)
    return tomllib.loads(block)["notify"]["command"]


@pytest.fixture
def daemon(new_daemon, tmp_path, inbox):
    """Its `notify-send` gives its arguments to the inbox."""
    stand_in = tmp_path / "notify-send"
    stand_in.write_text(
        f"#!/bin/sh\n{need('jq')} -cn '$ARGS.positional' --args \"$@\" > {inbox.command[-1]}\n"
    )
    stand_in.chmod(0o700)
    daemon = new_daemon()
    daemon.env["PATH"] = f"{tmp_path}{os.pathsep}{daemon.env['PATH']}"
    return daemon.start()


async def test_each_recipe_passes_a_programs_text_on_as_data(rpc, inbox, program):
    need("curl")

    async def receive(request):
        Path(inbox.command[-1]).write_text(json.dumps(await request.json()) + "\n")
        return web.Response()

    async def tell(comment):
        command = [re.sub(r"https://[\w.]+", f"http://127.0.0.1:{server.port}", w) for w in recipe(comment)]
        await rpc.call("settings.set", key="notify.command", value=command)
        handle = await program(rpc, "-fix")
        await rpc.call("terminal.report", terminal=handle, state="blocked", message=TEXT)
        return await inbox.next()

    app = web.Application()
    app.router.add_post("/{path:.*}", receive)
    async with test_utils.TestServer(app) as server:
        assert await tell("ntfy") == {
            "topic": "YOUR-SECRET-TOPIC",
            "title": "-fix needs you",
            "message": TEXT,
        }
        (block,) = (await tell("Slack"))["blocks"]
        assert block["text"] == {"type": "plain_text", "text": f"-fix needs you: {TEXT}"}
        title, body = await tell("The Linux desktop")
        assert title == "-fix needs you"
        assert re.fullmatch(r"-u &lt;b&gt;é &amp; &quot;\$\(touch ran\)&quot; &(#39|apos);\\n", body)
