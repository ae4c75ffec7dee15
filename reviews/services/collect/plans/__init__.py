"""Import a file in two phases, so that a large import does not block other writers.

First a plan works out the changes, with no lock held. Then it is written in short transactions.
Start with `plan` for the interface, and `carrying` for how a plan is written. `files` combines the
plans in `reports` and `threads`. `staging` hides rows until they are all written, and `rivals`
detects a concurrent import.
"""
