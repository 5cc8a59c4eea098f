"""Telling a person that a terminal needs them: by Web Push, and through `notify.command`."""
