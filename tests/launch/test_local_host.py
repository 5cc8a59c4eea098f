import sys

from orca_daemon.launch import LocalHost


def test_a_probe_that_fails_or_hangs_has_no_output():
    host = LocalHost()
    assert host.output_of(["/gone"], 5) is None
    assert host.output_of([sys.executable, "-c", "print(1); exit(1)"], 60) is None
    assert host.output_of([sys.executable, "-c", "import time; time.sleep(600)"], 0.1) is None


def test_a_remembered_probe_runs_once_and_without_the_module_path():
    host = LocalHost({"PSModulePath": "inherited"})
    probe = [sys.executable, "-c", "import os; print(os.getpid(), os.environ.get('PSModulePath'))"]
    first = host.output_of(probe, 60, remember=True)
    assert first.split()[1] == b"None"
    assert host.output_of(probe, 60, remember=True) == first


def test_a_cause_is_logged_once(caplog):
    host = LocalHost()
    for message in ("a", "b", "a"):
        host.log_once(message)
    assert caplog.messages == ["a", "b"]
