"""The template tags and filters of the `reviews` app.

Start with `display`, which nearly every template loads. Each other module lets one feature show
something on another feature's page.
"""
