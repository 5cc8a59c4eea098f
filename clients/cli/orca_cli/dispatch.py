"""From a command line to a verb, and from its outcome to an exit status."""

import io
import os
import sys

from orca_cli import output
from orca_cli.context import Context
from orca_cli.flags import COMMON, Verb
from orca_cli.usage import UsageError, suggestion
from orca_cli.verbs import ALIASES, VERBS, load
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.versions import VERSION

_USAGE_STATUS = 2
_INTERRUPTED_STATUS = 130
_CLOSED_PIPE_STATUS = 141


def main() -> int:
    if "_ARGCOMPLETE" in os.environ:  # the script of `orca completion` is asking
        from orca_cli.completion import answer

        answer()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _run(sys.argv[1:])
    except KeyboardInterrupt:
        return _INTERRUPTED_STATUS
    except output.ReaderGoneError:
        _drop_output()
        return _CLOSED_PIPE_STATUS


def _drop_output() -> None:
    """Discard unwritten output. Otherwise the interpreter tries it again as it exits, and complains."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _run(arguments: list[str]) -> int:
    as_json = "--json" in (arguments[: arguments.index("--")] if "--" in arguments else arguments)
    name, rest = _split(arguments)
    error_status = 1
    try:
        if name not in VERBS:
            return _no_verb(name, rest, as_json)
        verb = load(name)
        params = verb.parse(rest)
        if "help" in params:
            from orca_cli.help import verb_help

            output.print_lines(verb_help(name, verb))
            return 0
        error_status = verb.error_status
        as_json = params.pop("json", False)
        return _act(verb, Context(params, as_json, params.pop("environment", None)))
    except UsageError as error:
        command = " ".join(filter(None, ["orca", name, "--help"]))
        _report(UsageError(f"{error} See `{command}`."), as_json)
        return _USAGE_STATUS
    except OrcaError as error:
        _report(error, as_json)
    except output.ReaderGoneError:
        raise
    except output.UnwritableError as error:
        _drop_output()
        output.note(str(error))
    except Exception as error:
        _report(OrcaError("internal_error", f"{type(error).__name__}: {error}"), as_json)
    return error_status


def _act(verb: Verb, context: Context) -> int:
    try:
        return verb.action(context) or 0
    except OrcaError as error:
        if context.unknown_name is None:
            raise
        from orca_cli import nearest

        raise nearest.with_name(error, context) from None


def _report(error: OrcaError, as_json: bool) -> None:
    try:
        output.print_error(error, as_json)
    except output.UnwritableError:
        _drop_output()
        output.print_error(error, as_json=False)


def _split(arguments: list[str]) -> tuple[str, list[str]]:
    """Take the verb, or as much of one as there is, from among the flags that every verb has."""
    name, flags, rest = "", [], list(arguments)
    while rest and name not in VERBS:
        word = rest[0]
        longer = f"{name} {word}".lstrip()
        longer = ALIASES.get(longer, longer)
        if word == "--environment":
            flags += rest[:2]
            del rest[:2]
        elif word in ("--json", "--help", "-h", "help") or word.startswith("--environment="):
            flags.append("--help" if rest.pop(0) == "help" else word)
        elif any(f"{known} ".startswith(f"{longer} ") for known in VERBS):
            name = longer
            del rest[0]
        else:
            return name, rest
    return name, flags + rest


def _no_verb(family: str, rest: list[str], as_json: bool) -> int:
    from orca_cli import nearest
    from orca_cli.help import family_help

    if not family and rest[:1] == ["--version"]:
        Context({}, as_json, None).show({"version": VERSION}, lambda: [f"orca-daemon {VERSION}"])
    elif rest and not rest[0].startswith("-"):
        word = f"{family} {rest[0][:80]}".lstrip()
        meant = nearest.verb(family, [each for each in rest[:2] if not each.startswith("-")])
        hint = f" Did you mean {meant}?" if meant else ""
        raise UsageError(f"There is no verb {word!r}.{hint}")
    elif "--help" in rest or "-h" in rest:
        output.print_lines(family_help(family))
    elif rest and (stray := rest[0].partition("=")[0]) not in (flags := [flag.name for flag in COMMON]):
        hint = suggestion(stray, [*flags, "--version"])
        raise UsageError(f"A verb is required before {stray[:80]}.{hint}")
    elif as_json or rest:
        raise UsageError("A verb is required.")
    else:
        print(*family_help(family), sep="\n", file=sys.stderr)
        return _USAGE_STATUS
    return 0
