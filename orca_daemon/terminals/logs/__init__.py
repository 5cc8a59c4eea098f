"""Logs: a terminal's lines on disk past its scrollback. Their files, writing them, and reading into them."""
