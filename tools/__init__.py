"""The front doors: the command line and the MCP server."""
