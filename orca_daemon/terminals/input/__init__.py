"""What a program is sent: keys, pastes and its size."""
