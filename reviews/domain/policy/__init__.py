"""The review policy as pure logic: its schema, its noise filter, and suggestions for it.

Start with `schema`, which defines `.ocr/policy.yaml`, and then `noise`, which decides what a policy
holds back. The other modules fall into four groups:

- Applying a policy: `modes`, `prompt`, `likeness`, `vocabulary`, `tone` and `reach`.
- Merging edits and inheriting from the base policy: `places`, `merge`, `own`, `order` and `rising`.
- Suggesting rules from verdicts: `suggest`, `candidates` and the package `tentative`.
- Validating single values: `values`.
"""
