"""Everything that is specific to GitHub, GitLab or Gitea, with one folder for each forge.

Start with `spec`, which lists what a forge must provide, and `registry`, through which the rest of
the product finds a forge. Each folder has a client that fetches (see `client`), a reader that
parses what was fetched, a poster that writes for the bot (see `posting`), and a webhook parser.
`gitea` is the shortest example. In this package, "request" in a name means a pull request. Webhook
signatures are checked in `reviews.gateways.signatures`.
"""
