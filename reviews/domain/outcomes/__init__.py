"""The rules that decide what became of a finding, and the arithmetic of rates.

Start with `verdicts`, which defines the verdicts, the kinds of evidence and which evidence wins.
`threads` turns a review thread into evidence, using the phrases in `cues`, which `replies` applies,
and the classifier in `reading`. `code` does the same for later edits. `rates` adds verdicts up, and
`categories` guesses a finding's category from its text. docs/verdicts.md describes the behaviour.
"""
