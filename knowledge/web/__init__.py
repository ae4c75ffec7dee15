"""The knowledge base's pages. `urls.py` lists them, and the module behind each.

Start with `urls`.
"""
