"""The REST API under `/api/v1`, which docs/api.md describes. Start with `urls`.

The docstrings of views and serializers are published in the OpenAPI schema.
"""
