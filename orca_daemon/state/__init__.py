"""What the daemon stores besides terminals: settings, projects and its log."""
