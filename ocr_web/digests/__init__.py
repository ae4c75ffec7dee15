"""Digests: daily or weekly summaries of the findings, sent by e-mail or to a chat channel.

Start with `sending`, which sends each due digest once. It uses `reach` to choose the repositories,
`content` to write the digest, and `channels` to deliver it. `subscriptions` is what the pages and
the command call.
"""
