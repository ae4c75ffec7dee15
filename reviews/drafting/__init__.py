"""Draft a category's prompt from the team's verdicts, try it on other changes, and approve it."""
