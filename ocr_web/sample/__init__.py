"""The sample: two invented repositories that let a newcomer try ocr-web without real data.

Start with `loading`, which loads and removes it. `material.yaml` holds the words and the code,
`history` turns them into pull requests in a real git repository, and `comments` and `traces` write
what the reviewers said. All of it then goes through the same importers as real data.
"""
