"""What a program prints: reading it, the ring that holds it, and the screen that it draws."""
