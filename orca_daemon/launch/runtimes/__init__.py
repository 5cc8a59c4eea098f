"""The places with launch rules of their own: an SSH host, a WSL distro, and Windows."""
