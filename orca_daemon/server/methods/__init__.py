"""One module per method family. Each has a `HANDLERS` table from method name to coroutine."""
