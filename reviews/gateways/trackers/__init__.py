"""HTTP clients for Jira (`jira`) and Sentry (`sentry`).

`services/links` decides when to call them. Start with `sentry`.
"""
