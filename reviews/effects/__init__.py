"""Whether the comments that a rule is about stopped once it went live. See docs/publishing.md."""
