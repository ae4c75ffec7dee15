"""Support for GitLab, hosted or self-managed. Start with `spec`.

`client` fetches, `reader` parses, and `poster` writes for the bot.
"""
