"""The tables that keep the server running, as opposed to those that hold review history.

`jobs` is the job queue, `changes` is the log that the search index follows, and `audit` is the
audit log. For the precomputed counts, read `rollups`, then `cells` and `triggers`. Start with
`jobs`.
"""
