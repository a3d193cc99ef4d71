"""The vault's tools for MCP clients."""
