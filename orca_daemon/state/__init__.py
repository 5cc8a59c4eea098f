"""What the daemon stores besides terminals: settings, profiles, projects and its log."""
