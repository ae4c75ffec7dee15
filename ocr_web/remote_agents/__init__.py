"""MCP over HTTP, for coding agents on other machines."""
