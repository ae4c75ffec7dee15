"""The version of each reader that infers verdicts. Evidence records which version produced it.

Raise a version whenever that reader's answers may change. Stored history is then read again after
the upgrade.
"""

REPLIES = "replies/2"
CODE = "code/2"
