"""`attach`: the daemon's terminals in the caller's own window."""
