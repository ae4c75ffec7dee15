"""Support for GitHub and GitHub Enterprise Server. Start with `spec`.

`client` fetches, `rest` and `graphql` parse, and `poster` writes for the bot. `app` and
`app_manifest` create a GitHub App.
"""
