"""Programs that run a chat themselves, and get our tools over MCP."""
