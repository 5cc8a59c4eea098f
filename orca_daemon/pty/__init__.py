"""Pseudo-terminals behind one interface: a keeper on POSIX, pywinpty on Windows."""
