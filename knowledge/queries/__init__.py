"""Read-only queries of the knowledge base.

For search, start with `results`: `documents` says what is searchable, `index` opens the index,
`ranking` orders the hits, and `hits` and `conclusions` make what each result shows. `groups`,
`decisions`, `patterns` and `guide` serve the pages with those subjects.
"""
