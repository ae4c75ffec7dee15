"""A pull request as a whole: its description, findings, conversation and outcome."""
