"""Support for Gitea, and for Forgejo, which has the same API. Start with `spec`.

`client` fetches, `reader` parses, and `poster` writes for the bot. `replies` and `access` work out
two things that Gitea's API does not say: which comments are replies, and who may push.
"""
