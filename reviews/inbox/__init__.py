"""Handle webhooks from forges, so that new comments appear before the next sync.

Start with `receiving`, which stores each delivery once and queues a job. In that job, `working`
fetches only what the delivery is about.
"""
