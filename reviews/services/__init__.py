"""The operations that change data. Each function does one thing, and opens its own transaction.

Pages, API routes and commands all call these. Start with `sync`, which reads a repository, and
`collect`, which imports findings. `jobs` and `worker` run services in the background.
"""
