"""What runs in the foreground of a terminal, its state, and giving it prompts."""
