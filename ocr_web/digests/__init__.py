"""A daily or weekly summary of what the reviewers found, sent by e-mail or to a chat channel."""
