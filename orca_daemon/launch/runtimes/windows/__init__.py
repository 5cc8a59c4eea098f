"""Passing exact arguments to a program through cmd.exe, PowerShell or Git Bash."""
