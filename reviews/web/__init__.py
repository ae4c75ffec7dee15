"""The pages of the `reviews` app. A view validates its input, calls a query or service, and
renders.

Start with `urls` and `navigation`. `context` supplies what every page shows, `listing` builds list
pages, and `changes` has what the pages that edit data share.
"""
