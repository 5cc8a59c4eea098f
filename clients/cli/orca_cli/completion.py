"""Answering a shell's request for completions. It never starts a daemon, and never waits long for one.

argcomplete reads the line and quotes the answers. It needs an argparse parser, which is made from our verbs.
"""

import argparse
import os
import queue
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from argcomplete.completers import DirectoriesCompleter, FilesCompleter
from argcomplete.finders import CompletionFinder

from orca_cli import output, overview
from orca_cli.context import Context
from orca_cli.flags import COMMON, Flag, last_repeated_bare
from orca_cli.together import start_each
from orca_cli.verbs import VERBS, load
from orca_daemon.protocol.errors import OrcaError

_ANSWER_SECONDS = 2.0

Words = Iterable[str] | Mapping[str, str]  # perhaps each with a description
Source = Callable[[Context, str], Words]  # it gets the start of the word too


def _ask(context: Context, method: str) -> Any:
    context.never_start()
    try:
        _, answer = start_each([method], lambda _: context.call(method, {})).get(timeout=_ANSWER_SECONDS)
    except queue.Empty:
        return {}
    return {} if isinstance(answer, OrcaError) else answer


def _terminals(context: Context, prefix: str) -> Words:
    terminals = _ask(context, "terminal.list").get("terminals", [])
    titles = [terminal["title"] for terminal in terminals]
    words: dict[str, str] = {}
    for terminal in overview.ordered(terminals):
        title, program = terminal["title"], terminal.get("program")
        about = output.one_line(
            f"{program['name'] if program else terminal['shell']}, {overview.state(terminal)}"
        )
        usable = bool(title) and _is_typable(title) and title != "."
        if usable:
            words.setdefault(title, about)
        if not usable or titles.count(title) > 1 or prefix.startswith("term_"):
            words[terminal["handle"]] = about
    return words


def _is_typable(word: str) -> bool:
    """Whether it can stand on a command line, and be read as a name."""
    return word == output.one_line(word) and word == word.strip() and not word.startswith("-")


def _environments(context: Context, prefix: str) -> Words:
    from orca_daemon.protocol.local.environments import load_environments

    return list(load_environments(context.home))


def _settings(context: Context, prefix: str) -> Words:
    tables = _ask(context, "settings.get").get("settings", {})
    return [f"{table}.{key}" for table, values in tables.items() for key in values]


def _listed(kind: str, key: str) -> Source:
    return lambda context, _: [each[key] for each in _ask(context, f"{kind}.list").get(f"{kind}s", [])]


# By a flag's name, or by the verb and the name
_SOURCES: dict[str, Source] = {
    "--terminal": _terminals,
    "--device": _listed("device", "id"),
    "ls --state": lambda *_: ["attention", *overview.STATES],
    **dict.fromkeys(("--project", "project rm --name"), _listed("project", "name")),
    **dict.fromkeys(("--environment", "environment rm --name", "environment show --name"), _environments),
    **dict.fromkeys(("settings get --key", "settings set --key"), _settings),
}
_PATHS: dict[str | None, Callable[[], object]] = {"FOLDER": DirectoriesCompleter, "FILE": FilesCompleter}


def _completer(verb: str, flag: Flag) -> object:
    if not (source := _SOURCES.get(f"{verb} {flag.name}") or _SOURCES.get(flag.name)):
        return _PATHS[flag.value]() if flag.value in _PATHS else lambda **_: flag.choices

    def complete(prefix: str, parsed_args: argparse.Namespace, **_: object) -> Words:
        try:
            words = source(Context({}, False, getattr(parsed_args, "environment", None)), prefix)
        except OrcaError:
            return []
        described = words if isinstance(words, Mapping) else dict.fromkeys(words, "")
        return {word: about for word, about in described.items() if _is_typable(word)}

    return complete


def _add_flags(parser: argparse.ArgumentParser, verb: str, flags: Iterable[Flag]) -> None:
    for flag in flags:
        traits: dict[str, Any] = {"help": flag.help.replace("%", "%%"), "default": argparse.SUPPRESS}
        if flag.value is None:
            parser.add_argument(flag.name, action="store_true", **traits)
        elif not flag.trailing:
            completer = _completer(verb, flag)
            actions = [parser.add_argument(flag.name, **traits)]
            if flag.bare:
                many = flag is last_repeated_bare(flags)
                actions.append(parser.add_argument(f"bare_{flag.key}", nargs="+" if many else None))
            for action in actions:
                vars(action)["completer"] = completer


def _parser(line: str) -> argparse.ArgumentParser:
    """Loading every verb is slow, so once the line has one, only those that it may be are loaded."""
    typed = set(line.replace("'", " ").split())
    wanted = [name for name in VERBS if typed.issuperset(name.split())] or list(VERBS)
    root = argparse.ArgumentParser("orca", add_help=False)
    _add_flags(root, "", COMMON)
    choices = {"": root.add_subparsers()}
    for name in VERBS:
        family, _, word = name.rpartition(" ")
        if family not in choices:
            between = choices[""].add_parser(family, add_help=False, help=f"The {family} verbs.")
            _add_flags(between, "", COMMON)
            choices[family] = between.add_subparsers()
        verb = load(name) if name in wanted else None
        summary = verb.summary.partition("\n")[0].replace("%", "%%") if verb else ""
        parser = choices[family].add_parser(word, add_help=False, help=summary)
        _add_flags(parser, name, (*(verb.flags if verb else ()), *COMMON))
    return root


class _Finder(CompletionFinder):
    def quote_completions(
        self, completions: list[str], cword_prequote: str, last_wordbreak_pos: int | None
    ) -> list[str]:
        quoted = super().quote_completions(completions, cword_prequote, last_wordbreak_pos)
        if os.environ.get("_ARGCOMPLETE_SHELL") != "bash" or cword_prequote:
            return quoted
        # It leaves these two, though a title such as `#1` would be a comment, and `~root` a folder.
        return ["\\" + word if word.startswith(("#", "~")) and "/" not in word else word for word in quoted]


def answer() -> None:
    """Write the completions where the shell's script reads them, and end the process."""
    _Finder()(_parser(os.environ.get("COMP_LINE", "")), always_complete_options=False)
