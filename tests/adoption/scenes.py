"""A team's files, and what was recorded of them."""

RABBIT, REVIEW, COPILOT = ".coderabbit.yaml", "REVIEW.md", ".github/copilot-instructions.md"
SETTINGS = """# Ours.
language: en-US
reviews:
  path_filters: ["!dist/**"]
  path_instructions:
    - path: api/**
      instructions: Every route checks the tenant.
"""
CENTS = "Money is always in cents.\n"


def recorded(repo):
    return list(repo.config_changes.values_list("kind", "path"))


def current(repo):
    return sorted(repo.config_changes.filter(is_current=True).values_list("path", flat=True))
