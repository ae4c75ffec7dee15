"""The knowledge base's JSON API. `urls.py` lists the routes and the module behind each.

Start with `urls`.
"""
