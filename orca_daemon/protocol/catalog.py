"""Every method and notification, with the scope that may use it."""

from typing import Any, NamedTuple

from orca_daemon.protocol import commands as c
from orca_daemon.protocol import devices as d
from orca_daemon.protocol import hosts as h
from orca_daemon.protocol import notify as n
from orca_daemon.protocol import programs as p
from orca_daemon.protocol import restart as r
from orca_daemon.protocol import search
from orca_daemon.protocol import streams as s
from orca_daemon.protocol import terminals as t
from orca_daemon.protocol.base import Params, Result

# Each scope may do all that the ones before it may.
SCOPES = ("view", "control", "owner")
BINARY_INPUT_SCOPE = "control"
LOSSLESS_SCOPE = "control"


def allows(scope: str, needed: str) -> bool:
    return SCOPES.index(scope) >= SCOPES.index(needed)


class Method(NamedTuple):
    scope: str
    params: type[Params]
    result: Any
    summary: str


METHODS = {
    "status.get": Method("view", Params, h.Status, "Describe the host and what it can do."),
    "rpc.discover": Method("view", Params, dict[str, Any], "Return the OpenRPC document."),
    "daemon.stop": Method("owner", h.StopParams, h.StopResult, "Stop the daemon."),
    "terminal.create": Method("control", t.CreateParams, t.CreateResult, "Start a terminal, or refuse."),
    "terminal.list": Method("view", t.ListParams, t.ListResult, "List terminals."),
    "terminal.show": Method("view", t.TerminalParams, t.ShowResult, "Describe one terminal."),
    "terminal.rename": Method("control", t.RenameParams, t.TerminalResult, "Assign a title."),
    "terminal.resize": Method("control", t.ResizeParams, t.TerminalResult, "Set the size at once."),
    "terminal.signal": Method("control", t.SignalParams, t.TerminalResult, "Signal the foreground job."),
    "terminal.send": Method("control", t.SendParams, t.SendResult, "Queue input."),
    "terminal.read": Method("view", t.ReadParams, t.ReadResult, "Read rendered text."),
    "terminal.search": Method("view", search.SearchParams, search.SearchResult, "Find lines in terminals."),
    "terminal.commands": Method("view", c.CommandsParams, c.CommandsResult, "List what its shell has run."),
    "terminal.snapshot": Method("view", t.SnapshotParams, t.SnapshotResult, "Get the screen as ANSI."),
    "terminal.wait": Method("view", t.WaitParams, t.WaitResult, "Wait for text, a state, quiet or an end."),
    "terminal.run": Method("control", t.RunParams, t.RunResult, "Run a command in the live shell."),
    "terminal.prompt": Method("control", p.PromptParams, p.PromptResult, "Give an agent a prompt."),
    "terminal.report": Method("control", p.ReportParams, p.ReportResult, "Say what the program is doing."),
    "terminal.seen": Method("control", t.TerminalParams, t.TerminalResult, "Dismiss a call for attention."),
    "terminal.explain": Method("view", t.TerminalParams, p.ExplainResult, "Say why it has its state."),
    "terminal.dialog": Method("view", t.TerminalParams, p.DialogResult, "Get its question, or its answer."),
    "terminal.restart": Method("control", r.RestartParams, r.RestartResult, "Run its launch again."),
    "terminal.close": Method("control", t.TerminalParams, t.TerminalResult, "End its processes; forget it."),
    "terminal.subscribe": Method("view", s.SubscribeParams, s.SubscribeResult, "Stream a terminal's output."),
    "terminal.ack": Method("view", s.AckParams, Result, "Acknowledge output, which opens the window."),
    "terminal.viewport": Method("view", s.ViewportParams, Result, "Set the size wanted while typing."),
    "terminal.look": Method("view", n.LookParams, Result, "Say that a person sees it, so notify nobody."),
    "terminal.unsubscribe": Method("view", s.SubscriptionParams, Result, "End a stream."),
    "events.subscribe": Method("view", Params, t.ListResult, "List terminals, then follow their changes."),
    "host.subscribe": Method("view", Params, Result, "Follow changes to projects, settings and devices."),
    "agent.list": Method("view", Params, h.AgentList, "List the agents that have a profile."),
    "shell.list": Method("view", Params, h.ShellList, "List installed shells."),
    "settings.get": Method("view", Params, h.SettingsResult, "Read the settings."),
    "settings.set": Method("owner", h.SettingsSetParams, h.SettingsResult, "Change one setting."),
    "project.add": Method("owner", h.ProjectAddParams, h.ProjectResult, "Store a project."),
    "project.list": Method("view", Params, h.ProjectList, "List projects."),
    "project.remove": Method("owner", h.ProjectRemoveParams, h.ProjectResult, "Forget a project."),
    "pairing.create": Method("owner", d.PairingParams, d.Pairing, "Make a one-time code for a device."),
    "certificate.renew": Method(
        "owner",
        Params,
        Result,
        "Replace the daemon's own certificate. Every device must pair or trust again.",
    ),
    "pairing.withdraw": Method("owner", d.WithdrawParams, d.WithdrawResult, "End an unused code."),
    "ui.link": Method("owner", d.LinkParams, d.Link, "Make a one-time link to sign a local browser in."),
    "device.list": Method("owner", Params, d.DeviceList, "List paired devices."),
    "device.rename": Method("owner", d.DeviceRenameParams, d.DeviceResult, "Name a device."),
    "device.revoke": Method("owner", d.RevokeParams, d.DeviceResult, "Revoke a device and cut it off."),
    "environment.list": Method("owner", Params, d.EnvironmentList, "List saved environments."),
    "environment.add": Method("owner", d.EnvironmentAddParams, d.EnvironmentResult, "Pair with a host."),
    "environment.remove": Method("owner", d.EnvironmentParams, d.EnvironmentResult, "Forget a host."),
    "push.show": Method("view", Params, n.PushState, "Get the key for this device's pushes."),
    "push.subscribe": Method("view", n.PushSubscribeParams, n.PushState, "Have pushes sent to this device."),
    "push.unsubscribe": Method("view", Params, n.PushState, "End this device's pushes."),
    "notify.test": Method("view", Params, n.NotifyTestResult, "Try the caller's push, and the command."),
}

NOTIFICATIONS: dict[str, type[Result]] = {
    "terminal.reset": s.Reset,
    "terminal.output": s.Output,
    "terminal.resized": s.Resized,
    "terminal.exited": s.Exited,
    "terminal.ended": s.Ended,
    "terminal.inputRejected": s.InputRejected,
    "terminal.changed": s.Changed,
    "host.changed": s.HostChanged,
}
