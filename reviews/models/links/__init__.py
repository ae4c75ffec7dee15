"""The tables that link reviews to other services.

`incidents` has Sentry errors and their matches, `tickets` has Jira tickets and their mentions, and
`outbox` has the queue of calls to those services. Start with `incidents`.
"""
