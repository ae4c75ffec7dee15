"""Search by meaning: an optional embedding of each document, which finds other wordings.

Start with `nearness`, which is how search and `similarity` query the vectors. `filling` computes
the vectors and stores them in the `ledger`. `choice` says which model is used, and `local` or
`endpoint` runs it. "Filling" means embedding the documents that have no vector yet.
"""
