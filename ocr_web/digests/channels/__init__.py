"""The ways to send a digest. Each has `send(digest, subscription, message_id, record)`."""
