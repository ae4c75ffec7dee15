"""The pages and API routes that show one pull request's review as a whole.

Start with `summaries`, which counts each pull request's findings, and then `pages`. `posts` loads
the conversation, `unfolding` makes a post's HTML readable, and `raisings` lists each time that a
finding was posted.
"""
