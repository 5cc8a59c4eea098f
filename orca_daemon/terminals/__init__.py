"""The terminal pool, and everything that reads from or writes to one terminal."""
