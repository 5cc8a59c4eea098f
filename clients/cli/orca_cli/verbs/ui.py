"""`orca ui`."""

from orca_cli import output
from orca_cli.browser import open_privately
from orca_cli.context import Context
from orca_cli.flags import Flag, verb
from orca_daemon.calling.create import with_caller


@verb(
    "Open the web UI in a browser, signed in.",
    Flag("no-browser", None, "Only print the link. --json opens no browser either."),
    examples=["orca ui", "orca ui --no-browser"],
)
def ui(context: Context) -> None:
    result = context.call("ui.link", with_caller({}, context.local_status()))
    url = result["url"]
    context.show(result, lambda: [output.one_line(url)])
    if context.as_json:
        return
    wanted = "noBrowser" not in context.params and url.startswith(("http://", "https://"))
    opened = wanted and open_privately(url, context.home)
    advice = "If the UI did not open, use" if opened else "Open"
    context.note(f"{advice} that link. It works once, until {output.local_time(result['expiresAt'])}.")
