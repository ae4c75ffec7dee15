"""The read-only queries that pages, API routes and commands share.

Start with `filters`, which turns URL parameters into a queryset, and `findings`. `metrics` computes
the rates, from the precomputed counts in `counts` where it can.
"""
