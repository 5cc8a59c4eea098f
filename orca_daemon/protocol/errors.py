"""The stable error codes, and the exception that carries one."""

# `error.data.code` -> (`error.code`, meaning)
CODES = {
    "invalid_argument": (-32602, "A parameter is missing, unknown or has a value that cannot be used."),
    "terminal_not_found": (-32001, "No terminal has that handle, prefix or title."),
    "terminal_exited": (-32002, "The terminal's program has ended."),
    "terminal_busy": (-32003, "Another program is in the foreground."),
    "project_not_found": (-32004, "No project has that name."),
    "shell_refused": (-32005, "The shell cannot be honoured; `data.reason` says why."),
    "spawn_failed": (-32006, "The shell could not be started."),
    "unsupported": (-32007, "This host, shell or transport cannot do that."),
    "limit_exceeded": (-32008, "A stated limit was reached; the message names it."),
    "storage_failed": (-32009, "The change could not be stored, so it was not made."),
    "forbidden": (-32010, "The call is outside the token's scope."),
    "unauthorized": (-32011, "The token or pairing code is missing, wrong, used or revoked."),
    "incompatible_runtime": (-32012, "The host, or its stored state, is of a version that cannot do that."),
    "runtime_unavailable": (-32013, "The host could not be reached. The request was not sent."),
    "outcome_unknown": (-32014, "The connection dropped after the request left. It may have taken effect."),
    "internal_error": (-32603, "A fault in the daemon. Its log has the details."),
}


class OrcaError(Exception):
    """An error with a stable `code`, and a message that says what happened and what to do."""

    def __init__(self, code: str, message: str, /, **data: object) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.data = data

    def __str__(self) -> str:
        return self.message
