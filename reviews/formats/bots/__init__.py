"""Read what review bots write: who wrote a comment, its labels, and the findings in a post.

Start with `comment`, which turns one comment into a claim. `known` lists the bots, `speakers`
identifies the reviewer behind a shared login, and `layouts` splits a post into several findings.
"""
