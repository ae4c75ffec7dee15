"""Fold away other vendors' comments that the live policy holds back. See docs/moderation.md."""
