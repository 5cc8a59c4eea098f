"""Calling a daemon: the layer under the CLI and the Python client. It is not public.

It finds the daemon (`target`), starts one if need be (`autostart`), checks its certificate (`pinning`) and
says what a failure means (`failures`). It sits in `orca_daemon` because the relay is a caller too.

A one-shot CLI call must start fast, so this file imports nothing, and the modules that such a call needs
import `ssl`, `typing` and msgspec late or never. That is also why callers parse JSON with the standard
library: importing msgspec takes about as long as the whole call.
"""
