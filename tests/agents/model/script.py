"""What the scripted model says. The last keyword in the user's last message chooses.

| Keyword      | Answer                                                                |
| DOTOOL       | A shell command that needs permission (`touch made.txt`), then text   |
| DOSLEEP      | The same, with a command that is silent for 8 seconds                 |
| DOSLOW       | 8 seconds of silence, then text                                       |
| DOLONG       | 120 numbered lines                                                    |
| DOFAIL       | HTTP 500, which agents retry                                          |
| DOREFUSE NNN | That HTTP status. 400 ends the turn                                   |
| DOCALL JSON  | The calls in `[[name, arguments], ...]`, one by one, then text        |
| DOSAY TEXT   | That text                                                             |
| none         | 8 numbered lines, over 4 seconds                                      |

Agents put their own prefix before an MCP tool's name, so DOCALL picks the offered tool whose name ends so.
Every finished answer ends with `ANSWER-<number of the request>-END`.
"""

import json
import re
import time

_KEYWORD = re.compile(r"DO(?:TOOL|SLEEP|SLOW|LONG|FAIL|REFUSE|CALL|SAY)")
_COMMANDS = {"DOTOOL": "touch made.txt", "DOSLEEP": "sleep 8 && touch slept.txt"}
_REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>", re.DOTALL)  # Claude Code adds these


class Turn:
    """One request to the model, in any of the APIs, and the answer to it."""

    def __init__(self, number, path, body):
        self.number = number
        self.path = path
        self.tools = _tool_names(body)
        self.prompt, self.results = _last_prompt(body)
        self.after_tool = bool(self.results)
        self.earlier_answers = re.findall(r"ANSWER-\d+-END", json.dumps(body))
        # Agents also ask the model for titles and the like, and offer it no tools then. aider never does.
        self.is_aside = not self.tools and "aider" not in body.get("model", "")
        keywords = [] if self.is_aside else _KEYWORD.findall(self.prompt)
        self.keyword = keywords[-1] if keywords else None
        self.argument = self.prompt.rpartition(self.keyword)[2].strip() if keywords else ""
        calls = json.JSONDecoder().raw_decode(self.argument)[0] if self.keyword == "DOCALL" else []
        self._calls_left = calls[len(self.results) :]
        self._command = None if self.after_tool else _COMMANDS.get(self.keyword)

    @property
    def calls_tool(self):
        """Whether a tool call follows the text."""
        return bool(self.tools and (self._command or self._calls_left))

    def tool_call(self, shell_tool, key="command", **more):
        """The call's name and arguments, given those that this API's agent uses for a shell command."""
        if self._calls_left:
            name, arguments = self._calls_left[0]
            return next((offered for offered in self.tools if offered.endswith(name)), name), arguments
        return shell_tool, {key: self._command, **more}

    def text(self):
        """Yield the answer in pieces, at the pace of a model."""
        ending = f"\nANSWER-{self.number}-END"
        if self.is_aside:
            yield '{"title": "Mock task"}' if self.path.endswith("/messages") else "Mock task"
        elif self.keyword == "DOSAY":
            yield f"{self.argument}\n{ending}"
        elif self.keyword == "DOCALL":
            yield "I need to call a tool." if self.calls_tool else ending
        elif self.calls_tool:
            time.sleep(1)
            yield "I need to run a command."
        elif self._command:  # aider finds shell commands in the text
            yield f"Run this:\n\n```bash\n{self._command}\n```\n"
        else:
            time.sleep(8 if self.keyword == "DOSLOW" else 0.3)
            lines, gap = (120, 0.03) if self.keyword == "DOLONG" else (8, 0.5)
            for line in range(1, lines + 1):
                yield f"- reply {self.number} line {line} café 日本語\n"
                time.sleep(gap)
            yield ending


def _tool_names(body):
    names = []
    for tool in body.get("tools") or []:
        names += [function["name"] for function in tool.get("functionDeclarations", [])]
        names += [f"{tool['name']}.{function['name']}" for function in tool.get("tools", [])]  # a namespace
        names.append(tool.get("name") or tool.get("function", {}).get("name"))
    return [name for name in names if name]


def _last_prompt(body):
    """Return the user's last text, and the results of tools that came after it."""
    results = []
    for message in reversed(body.get("messages") or body.get("input") or body.get("contents") or []):
        content = message.get("content") or message.get("parts") or []
        parts = [{"text": content}] if isinstance(content, str) else content
        if message.get("role") == "user":
            # After a refused call, Claude Code puts its result and the next prompt in one message.
            text = _REMINDER.sub("", "\n".join(part.get("text", "") for part in parts)).strip()
            if text:
                return text, results
        if _is_tool_result(message, parts):
            results.insert(0, message)
    return "", results


def _is_tool_result(message, parts):
    return (
        message.get("role") == "tool"
        or message.get("type", "").endswith("call_output")
        or any(part.get("type") == "tool_result" or "functionResponse" in part for part in parts)
    )
