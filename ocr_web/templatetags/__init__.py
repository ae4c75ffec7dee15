"""The project's template tags. `remote_agents` gives the URL for coding agents."""
