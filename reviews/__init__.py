"""The main app: it collects review findings, measures what became of them, and tunes reviewers.

The layer packages, from the bottom up, are `domain`, `scoping`, `models`, `queries`, `services`,
and then `web`, `api` and `management`. Features such as `bot` and `scorecard` have packages of
their own. Start with `services.sync`, and see docs/architecture.md for the map.
"""
