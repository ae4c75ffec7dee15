"""The findings behind each count of a back-test."""
