"""What a WebSocket follows: the output of terminals, and changes to their list."""
