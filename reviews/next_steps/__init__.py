"""The end of the overview: the next useful step, and the checklist to a first enforced policy.

Start with `advice.advice_for`. It takes the facts from `progress`, and the wording of each step
from `checklist`. Nothing is stored, so a step is ticked only while it is true.
"""
