"""The one set of tools, served to every model, agent and MCP client."""
