"""Rules for linking reviews to Jira tickets and Sentry errors, with no database.

`errors` has the record of an error, and maps its stack frames to files. `tickets` finds the keys of
configured Jira projects. `issue_keys` finds ticket references with no configuration. Start with
`errors`.
"""
