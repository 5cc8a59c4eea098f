"""`orca mcp`: the terminals as tools for a coding agent. Only `server` imports the MCP SDK."""
