"""Who may call, framing and dispatch."""
