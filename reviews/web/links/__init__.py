"""The Errors pages (`incidents`) and the Tickets pages (`tickets`). `urls.py` lists them.

Start with `urls`.
"""
