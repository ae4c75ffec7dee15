"""Tools for whoever runs the server: backups, health checks and the audit log.

For backups, read `archive` (the file format), then `backup` and `restore`. `views` serves the
Health and Audit log pages from `health` and `audit_sentences`.
"""
