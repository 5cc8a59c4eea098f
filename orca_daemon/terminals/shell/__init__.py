"""The shell in a terminal: its prompt, its launch, and commands that are run in it."""
