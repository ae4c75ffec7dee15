"""Turn stored files into runs and findings. Uploads, committed reports and forges all end here.

Follow one file in this order:

- `uploads` stores it as an `Artifact`.
- `ingest` parses it, and has `plans` work out and write the changes.
- For a report, `runs` and `matching` tie its claims to findings, and `summary` describes those.
- For pull request comments, `discussions` stores them, and `postings` makes findings of them.

`amend` removes or corrects an upload afterwards.
"""
