"""`terminal.wait`."""
