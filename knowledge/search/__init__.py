"""The query language, the text analyzer and the two search engines. Nothing here imports Django.

Start with `parser`, which turns typed text into the nodes of `query`. `engine` defines what
`tantivy_engine` and `whoosh_engine` must do with them. A filter such as `path:` is defined in
`filters`, and matches the tags that `knowledge.queries.documents` gives each document.
"""
