"""Rows into text, and the whole state into a snapshot."""
