"""Queries that link reviews to Jira tickets and Sentry errors.

Start with `matching`, which finds the findings that warned of an error. `incidents` and `tickets`
serve the Errors and Tickets pages.
"""
