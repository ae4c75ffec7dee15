"""Operations that change the knowledge base or its search index.

Start with `searching`, which uses `reading` and `indexing` to keep the index up to date.
`decisions`, `patterns` and `pins` (notes) save what maintainers write. `policy_entries` and
`policy_moves` keep policy drafts in step with those.
"""
