"""The ways to deliver a digest: `mail` and `chat`.

Each has `send(digest, subscription, message_id, record)`. It calls `record` as soon as the receiver
accepts the digest, and otherwise raises `errors.NotSent`. Start with `mail`.
"""
