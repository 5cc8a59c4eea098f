"""How to start each agent and get through its dialogs, at the versions that `install.sh` pins."""

from typing import NamedTuple


class Dialog(NamedTuple):
    pattern: str  # on the screen while it is open
    yes_chosen: str | None = None  # if yes is the second choice: on the screen once Down has moved to it


class Agent(NamedTuple):
    argv: tuple[str, ...]
    first_dialog: Dialog | None
    ready: str  # on the screen once it takes a prompt
    permission: Dialog
    after_tool: str = r"(?s)I need to run a command.*ANSWER-\d+-END"  # on the screen once that turn is over
    deny: tuple[str, ...] = ("Escape",)  # the keys that say no to the permission dialog
    interrupt: tuple[str, ...] = ("Escape",)


AGENTS = {
    "claude": Agent(
        ("claude", "--permission-mode", "manual"),
        Dialog("Yes, I trust", yes_chosen="❯.*Yes, I trust"),
        ready="for shortcuts",
        permission=Dialog("Do you want to proceed"),
    ),
    "codex": Agent(
        ("codex", "--no-daemon"),
        Dialog("Trust and continue"),
        ready="mock default",
        permission=Dialog("Would you like to run"),
        after_tool=r"(?s)You approved.*ANSWER-\d+-END",  # it folds its remarks away when the turn ends
    ),
    "gemini": Agent(
        ("gemini",),
        Dialog("Do you trust"),
        ready="Type your message",
        permission=Dialog("Allow execution"),
    ),
    "opencode": Agent(
        ("opencode",),
        None,
        ready="Ask anything",
        permission=Dialog("Permission required"),
        interrupt=("Escape", "Escape"),
    ),
    "aider": Agent(
        ("aider",),
        Dialog(r"Add \.aider"),
        ready="^diff>",
        permission=Dialog("Run shell command"),
        after_tool=r"(?s)Running touch.*^diff>",
        deny=("n", "Enter"),
        interrupt=("C-c",),
    ),
}
