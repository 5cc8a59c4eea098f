"""The asyncio tools that the daemon's packages share: task owners, wake-ups and fair shares."""

from orca_daemon.concurrency.changes import Changes
from orca_daemon.concurrency.share import Share
from orca_daemon.concurrency.tasks import Tasks

__all__ = ["Changes", "Share", "Tasks"]
