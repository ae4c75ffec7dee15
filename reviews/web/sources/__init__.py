"""The pages under Sources. `urls` lists them all.

Start with `pages`, for the list of repositories and a repository's page. `uploads` and `files`
handle uploaded files, and `connections` and `connection_app` handle connections.
"""
