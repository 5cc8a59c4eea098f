name: Tests and wheels

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  ORCA_REQUIRE_EXTENSIONS: "1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the upgrade tests install earlier releases
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Let tests make their own namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # Without CI set, a test skips if this machine lacks a program that it needs.
      - name: Test
        if: runner.os != 'Windows'
        run: env -u CI scripts/test.sh
      # The other tests drive POSIX shells. tests/windows has the rest for Windows, and runs under Wine.
      - name: Test on Windows
        if: runner.os == 'Windows'
        shell: bash
        run: |
          python -m pip install '.[dev]'
          python scripts/check_install.py
          python -m pip install --editable .
          python -m pytest tests/pty tests/concurrency tests/terminals/parts

  sdist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist/*.tar.gz

  # Built from the sdist, which holds the UI, because the Linux build containers have no Node.js.
  wheels:
    needs: sdist
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: sdist
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - shell: bash
        run: |
          python -m pip install 'cibuildwheel>=3.2,<4'
          python -m cibuildwheel --output-dir wheels ./*.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: wheels/*.whl
