"""What the daemon and its clients on one machine agree on: the home and the files in it."""
