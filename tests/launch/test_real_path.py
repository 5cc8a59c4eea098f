"""The caller's PATH finds the program, whatever the login profile does to PATH."""

import os

import pytest

from tests.support.shells import ALL_SHELLS


@pytest.mark.parametrize("shell", ALL_SHELLS, indirect=True)
async def test_the_callers_path_outranks_the_profiles(shell):
    for folder in ("it's mine", "profile"):
        shell.write(f"{folder}/mytool", f'#!/bin/sh\necho "from {folder}: $(helper)"')
        (shell.home / folder / "mytool").chmod(0o700)
    shell.write("profile/helper", "#!/bin/sh\necho kept")
    (shell.home / "profile/helper").chmod(0o700)
    theirs = f"{shell.home}/profile:/usr/bin:/bin"
    shell.profile(
        shell.pick(
            f"PATH={theirs}",
            fish=f"set -gx PATH {theirs}",
            nu=f"$env.PATH = '{theirs}' | split row :",
            pwsh=f"$env:PATH = '{theirs}'",
        )
    )
    env = {"PATH": f"{shell.home}/it's mine:{os.environ['PATH']}"}
    found = {"pattern": "^from it's mine: kept", "since": 0}

    terminal = await shell.rpc.create(env=env)
    await shell.enter(terminal, "mytool")
    await shell.rpc.wait(terminal, "text", **found)
    await shell.rpc.wait(
        await shell.rpc.create(env=env, argv=["mytool"], exitWithCommand=True), "text", **found
    )
    await shell.rpc.call("settings.set", key="terminal.promptMarks", value=False)
    await shell.rpc.wait(await shell.rpc.create(env=env, argv=["mytool"]), "text", **found)
