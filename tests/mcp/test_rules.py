"""Schemas, arguments and the bound, with no daemon."""

import inspect
import json
import typing

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orca_client import AsyncClient, OrcaError
from orca_mcp import arguments, words
from orca_mcp.actions import ACTIONS
from orca_mcp.options import Options
from orca_mcp.reply import Reply, fit
from orca_mcp.schemas import input_schema, output_schema
from orca_mcp.tools import TOOLS

OPTIONS = Options(20_000, 45_000)


def parse(verb, written):
    tool = TOOLS[f"terminal_{verb}"]
    return arguments.parse(tool, input_schema(tool, OPTIONS), written)


@pytest.mark.parametrize("name", TOOLS)
def test_a_schema_is_plain_and_the_client_takes_each_of_its_parameters(name):
    tool = TOOLS[name]
    schema = input_schema(tool, OPTIONS)
    for either in (schema, output_schema(tool)):
        jsonschema.Draft7Validator.check_schema(either)
        jsonschema.Draft202012Validator.check_schema(either)
        assert "$ref" not in json.dumps(either)
    assert not any(word in json.dumps(schema) for word in ('"anyOf"', '"null"', ": null"))
    assert all(isinstance(parameter["type"], str) for parameter in schema["properties"].values())

    taken = inspect.signature(getattr(AsyncClient, name)).parameters
    if name == "terminal_create":
        [options] = typing.get_args(taken["params"].annotation)
        taken = [*options.__annotations__, "dry_run"]
    assert set(tool.keywords(schema["properties"])) <= set(taken)
    assert name in ACTIONS


@pytest.mark.parametrize(
    ("verb", "written", "meant"),
    [
        ("run", {"terminal": "t", "command": "ls", "timeout_ms": "5000"}, {"timeoutMs": 5000}),
        ("run", {"terminal": "t", "command": "ls", "timeoutMs": 5000.0}, {"timeoutMs": 5000}),
        ("run", {"terminal": "t", "command": "ls", "wait_for_previous": True}, {}),
        ("send", {"terminal": "t", "text": 2, "enter": "true"}, {"text": "2", "enter": True}),
        ("send", {"terminal": "t", "keys": "Enter"}, {"keys": ["Enter"]}),
        ("send", {"terminal": "t", "keys": "["}, {"keys": ["["]}),
        ("send", {"terminal": "t", "keys": '["Up", 1]'}, {"keys": ["Up", "1"]}),
        ("send", {"terminal": "t", "text": '["Up"]', "paste": "", "keys": None}, {"text": '["Up"]'}),
        ("create", {"cwd": "", "argv": [], "env": {"PORT": 80}, "title": None}, {"env": {"PORT": "80"}}),
        ("wait", {"terminal": "t", "pattern": "x", "since": 0}, {"for": "text", "pattern": "x", "since": 0}),
        ("wait", {"terminal": "t", "for": "exit", "pattern": ""}, {"for": "exit"}),
        ("read", {"terminal": "t", "command": "last"}, {}),
        ("read", {"terminal": "t", "command": "3"}, {"command": 3}),
        ("read", {"terminal": "t", "cursor": 0, "screen": False}, {"cursor": 0}),
    ],
)
def test_a_slip_with_one_meaning_is_put_right(verb, written, meant):
    required = {name: written[name] for name in ("terminal", "command") if name in written}
    assert parse(verb, written) == required | meant


@pytest.mark.parametrize(
    ("verb", "written", "cause"),
    [
        ("run", {"terminal": "t", "command": "ls", "timeout": 30}, "Did you mean timeoutMs"),
        ("run", {"handle": "t", "command": "ls"}, "Did you mean terminal"),
        ("run", {"terminal": "t"}, "missing required field `command`"),
        ("run", {"terminal": "t", "command": ["ls", "-l"]}, r"Expected `str`.*command"),
        ("run", {"terminal": "t", "command": "ls", "timeoutMs": -1}, ">= 0"),
        ("run", {"terminal": "t", "command": "ls", "timeoutMs": 1, "timeout_ms": 2}, "twice"),
        ("close", {"terminal": ""}, "length >= 1"),
        ("close", {"terminal": None}, "got `null`"),
        ("create", {"argv": "npm run dev"}, "goes in command"),
        ("wait", {"terminal": "t", "for": "done"}, "one of: .*settled"),
        ("send", {"terminal": "t", "text": "x", "subscription": 1}, "no parameter 'subscription'"),
        ("send", {"terminal": "t", "text": True}, "got `bool`"),
    ],
)
def test_any_other_is_refused_with_its_cause(verb, written, cause):
    with pytest.raises(OrcaError, match=f"{cause}.* terminal_{verb} takes: "):
        parse(verb, written)


_LINES = st.lists(
    st.tuples(
        st.text('a "\\日\x01', max_size=5), st.sampled_from([1, 30, 1500]), st.sampled_from([1, 2, 200])
    ),
    max_size=5,
).map(lambda runs: ["first", *(text * width for text, width, count in runs for _ in range(count)), "last"])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(_LINES)
def test_both_forms_fit_and_keep_the_head_and_the_tail(lines):
    read = {"lines": lines, "nextCursor": 1, "truncated": False, "limited": False}
    ran = {"output": "\n".join(lines), "completed": True, "exitCode": 0, "durationMs": 1, "truncated": False}
    for whole in (Reply(read, words.read), Reply(ran, words.ran)):
        reply = fit(whole, 4000, "The rest.")
        for form in (reply.text, json.dumps(reply.structured, ensure_ascii=False)):
            assert len(form) <= 4000 and "first" in form and "last" in form
            assert reply.result["truncated"] == ("left out" in form) == ("The rest." in form)
        assert reply.result["truncated"] or reply == whole
