"""The asyncio tools that the daemon's packages share: task owners, wake-ups and fair shares."""

from orca_daemon.concurrency.changes import Changes
from orca_daemon.concurrency.share import SLICE_SECONDS, Share
from orca_daemon.concurrency.tasks import Tasks

__all__ = ["SLICE_SECONDS", "Changes", "Share", "Tasks"]
