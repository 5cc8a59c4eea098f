"""The shells: finding one, quoting for it, and what to type or load so that it runs a command."""
