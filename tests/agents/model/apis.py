"""A turn's answer as each vendor's API sends it. The streaming forms yield server-sent events."""

import json

_DESCRIPTION = "Make a file"


def stream(turn):
    endpoint = turn.path.rpartition("/")[2]
    apis = {"messages": _anthropic, "responses": _openai_responses, "completions": _openai_chat}
    return apis.get(endpoint, _gemini)(turn)


def whole(turn):
    """The answer to a request that does not stream. It has the fields of every API at once."""
    text = "".join(turn.text())
    return {
        **_anthropic_message(turn, [{"type": "text", "text": text}]),
        "stop_reason": "end_turn",
        "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}],
        "candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}],
    }


def _event(value):
    return f"data: {json.dumps(value)}\n\n"


def _named_event(name, **fields):
    return f"event: {name}\n{_event({'type': name, **fields})}"


def _anthropic_message(turn, content):
    return {
        "id": f"msg_{turn.number}",
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": content,
        "usage": {"input_tokens": 10, "output_tokens": 1},
    }


def _anthropic(turn):
    yield _named_event("message_start", message=_anthropic_message(turn, []))
    yield _named_event("content_block_start", index=0, content_block={"type": "text", "text": ""})
    for piece in turn.text():
        yield _named_event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})
    yield _named_event("content_block_stop", index=0)
    if turn.calls_tool:
        name, arguments = turn.tool_call("Bash", description=_DESCRIPTION)
        block = {"type": "tool_use", "id": f"toolu_{turn.number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        yield _named_event("content_block_start", index=1, content_block=block)
        yield _named_event("content_block_delta", index=1, delta=delta)
        yield _named_event("content_block_stop", index=1)
    reason = "tool_use" if turn.calls_tool else "end_turn"
    yield _named_event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 20})
    yield _named_event("message_stop")


def _openai_responses(turn):
    response = {"id": f"resp_{turn.number}"}
    item = {"type": "message", "role": "assistant", "id": f"msg_{turn.number}", "content": []}
    yield _named_event("response.created", response=response)
    yield _named_event("response.output_item.added", output_index=0, item=item)
    text = ""
    for piece in turn.text():
        text += piece
        yield _named_event(
            "response.output_text.delta", item_id=item["id"], output_index=0, content_index=0, delta=piece
        )
    item["content"] = [{"type": "output_text", "text": text}]
    yield _named_event("response.output_item.done", output_index=0, item=item)
    if turn.calls_tool:
        name, key = ("exec_command", "cmd") if "exec_command" in turn.tools else ("shell_command", "command")
        # Codex asks the user only for a command that wants to leave its sandbox.
        name, arguments = turn.tool_call(
            name, key, sandbox_permissions="require_escalated", justification="May I make a file?"
        )
        namespace, _, name = name.rpartition(".")
        call = {
            "type": "function_call",
            "call_id": f"call_{turn.number}",
            **({"namespace": namespace} if namespace else {}),
            "name": name,
            "arguments": json.dumps(arguments),
        }
        yield _named_event("response.output_item.done", output_index=1, item=call)
    usage = {"input_tokens": 10, "output_tokens": 20, "total_tokens": 30}
    yield _named_event("response.completed", response={**response, "usage": usage})


def _openai_chat(turn):
    def chunk(delta, finish_reason=None):
        header = {"id": f"chat_{turn.number}", "object": "chat.completion.chunk", "created": 1}
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return _event({**header, "model": "mock", "choices": [choice]})

    for piece in turn.text():
        yield chunk({"role": "assistant", "content": piece})
    if turn.calls_tool:
        name, arguments = turn.tool_call("bash", description=_DESCRIPTION)
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{turn.number}", "type": "function", "function": function}
        yield chunk({"tool_calls": [call]})
    yield chunk({}, "tool_calls" if turn.calls_tool else "stop")
    yield "data: [DONE]\n\n"


def _gemini(turn):
    def chunk(part, **fields):
        return _event({"candidates": [{"content": {"role": "model", "parts": [part]}, **fields}]})

    for piece in turn.text():
        yield chunk({"text": piece})
    last = {"text": "\n"}
    if turn.calls_tool:
        name, arguments = turn.tool_call("run_shell_command", description=_DESCRIPTION)
        last = {"functionCall": {"name": name, "args": arguments}}
    yield chunk(last, finishReason="STOP")
