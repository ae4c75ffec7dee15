"""Start from what the team has: its reviewers' config files, and their past changes in git."""
