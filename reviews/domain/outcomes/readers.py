"""The versions of the readers that infer verdicts, as evidence names them.

Raise one whenever its answers may change. What is stored is then read again after the upgrade.
"""

REPLIES = "replies/2"
CODE = "code/2"
