"""The list and detail pages for findings, commits and runs. Start with `findings`."""
