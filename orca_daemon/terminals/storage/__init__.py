"""Keeping terminals: in shared memory for a restart, and on disk for a reboot."""
