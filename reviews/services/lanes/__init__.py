"""Run a worker's jobs concurrently in three queues, called lanes: quick, review and bulk.

Each lane has its own slots, called seats, so a long job never blocks another lane's jobs. Start
with `dispatcher`. It asks `seats` whether a lane has a free slot, and `choosing` which job is next.
`holding` has the locks that stop a job from running twice.
"""
