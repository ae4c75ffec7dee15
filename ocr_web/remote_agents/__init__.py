"""MCP over HTTP, which lets coding agents on other machines search the history.

Start with `views`, which authenticates a request. `transport` passes it to the MCP SDK.
"""
