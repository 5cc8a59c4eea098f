"""The conformance suite, again on Windows Python."""

import pytest

from tests.windows.wine import PROJECT, windows_path


@pytest.mark.timeout(600)
@pytest.mark.parametrize("file", ["test_conformance.py", "test_windows.py"])
def test_the_windows_back_end(wine, file):
    suite = windows_path(PROJECT / "tests/pty")
    options = ["-q", "--tb=short", "-p", "no:cacheprovider", "--confcutdir", suite]
    result = wine.run("-m", "pytest", *options, f"{suite}\\{file}", timeout=540)
    assert result.returncode == 0, result.stdout + result.stderr
