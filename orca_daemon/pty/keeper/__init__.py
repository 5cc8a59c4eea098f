"""The keeper: the parent of every terminal's shell, which outlives the daemon.

It spawns, reaps, remembers exit statuses and holds descriptors open. It never reads or writes a
terminal. An upgrade may replace the files under it, so it imports nothing lazily.
"""
