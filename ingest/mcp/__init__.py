"""The participant's actions as MCP tools."""
