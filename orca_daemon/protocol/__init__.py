"""The wire protocol: the one source for validation, `schemas/` and the clients' types.

A one-shot CLI call must start fast, so this file imports nothing, and `versions`, `errors`, `shells`,
`wire` and `local.home` stay free of msgspec.
"""
