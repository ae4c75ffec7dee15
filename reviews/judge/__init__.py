"""The judge: an optional language model for the cases that the built-in readers cannot decide.

Start with `deciding`, which turns its answers into evidence during a sync. `cases` and `questions`
build what it is sent, `asking` calls it through a cache, and `answers` parses the reply. `checking`
and `agreement` measure it against the team's manual verdicts, for the Judge page.
"""
