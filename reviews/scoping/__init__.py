"""The one place that decides which repositories a query may read."""
