"""The tests that the quick run leaves out. `--all` runs them too, and so does naming them."""

from pathlib import Path

_SLOW = """
    agents benchmarks docker fuzz model packaging repair setups soak upgrade web windows
    cli/test_agent_verbs cli/test_attach* cli/test_completion cli/test_lifecycle cli/test_restarts
    cli/test_switching
    client/test_recipes client/test_streams
    commands/test_real_commands
    history/test_logs
    launch/test_apples_bash launch/test_rc_hook launch/test_real_[aeprs]* launch/test_run_as_typed
    mcp/test_confinement mcp/test_process mcp/test_tools
    notify/test_command
    programs/test_prompt programs/test_states
    restart/test_reboot
    screen/test_against_xterm screen/test_live
    server/test_floods server/test_lifecycle server/test_limits server/test_relay server/test_shared_servers
    terminals/test_after_turn terminals/test_echo_under_themes terminals/test_ended
    terminals/test_fair_shares terminals/test_storage terminals/test_wait
"""


def slow_paths():
    tests = Path(__file__).parent
    return {path for name in _SLOW.split() for path in tests.glob(f"{name}.py" if "/" in name else name)}
