"""What runs in the foreground of a terminal, and whether it is busy."""
