"""What a host says about itself in `status.get`."""

VERSION = "0.1.0"
PROTOCOL_VERSION = 1

SHELL_SELECTION = "terminal.create-shell-selection.v1"
PROGRAM_STATE = "terminal.program-state.v1"  # `program`, report, seen, explain, and the waits for a state
PROMPT = "terminal.prompt.v1"
SEND_ONCE = "terminal.send-once.v1"  # `clientMutationId` and `force` of a send
WAIT_WHILE_RUNNING = "terminal.wait-while-running.v1"
WAIT_ALSO_SINCE = "terminal.wait-also-since.v1"  # and `offset` and `epoch` in the result of a show
RUN_ONCE = "terminal.run-once.v1"  # `clientMutationId` of a run
HOOKS = "terminal.create-hooks.v1"
RESTART = "terminal.restart.v1"
COMMANDS = "terminal.commands.v1"  # also `lastCommand`, and `command` of a read
CALLER = "terminal.create-caller.v1"  # `caller` and `inheritEnv`
SEARCH = "terminal.search.v1"
LOG = "terminal.create-log.v1"  # also `logPath`, and reads that reach into the log
DIALOG = "terminal.dialog.v1"  # with `ifDialog` of a send, and `failed`
NOTIFY = "notify.v1"  # pushes, `notify.command` and `terminal.look`
MANAGE_HOST = "host.manage.v1"  # `host.subscribe`, `server.listen`, and managing agents, devices and codes
STARTUP = "terminal.startup.v1"  # `startup` of a terminal, and the wait for `launched`
CERTIFICATE = "certificate.renew.v1"  # and `authority` and `warnings` of a pairing

CAPABILITIES = (
    SHELL_SELECTION,
    "terminal.binary-stream.v1",
    "terminal.run.v1",
    "terminal.shell-hook.v1",  # it follows a shell that has the lines of `orca shell hook`; `cwdHost`
    "terminal.viewport.v1",
    "device.pairing.v1",
    "environment.relay.v1",
    "daemon.self-repair.v1",
    "status.screen-engine.v1",
    PROGRAM_STATE,
    PROMPT,
    SEND_ONCE,
    RUN_ONCE,
    DIALOG,
    NOTIFY,
    MANAGE_HOST,
    WAIT_WHILE_RUNNING,
    WAIT_ALSO_SINCE,
    HOOKS,
    SEARCH,
    LOG,
    RESTART,
    CALLER,
    STARTUP,
    COMMANDS,
    CERTIFICATE,
)
