"""The knowledge base's tables: decisions, patterns and notes.

Guide edits and Ask's questions are defined in `curating.models` and `asking.models`, and are
exported here too. Start with `decisions`.
"""

from knowledge.asking.models import Consulted, Question
from knowledge.curating.models import GuideEdit, GuidePublication
from knowledge.models.decisions import Decision
from knowledge.models.patterns import TEAM, Pattern
from knowledge.models.pins import Pin

__all__ = [
    "TEAM",
    "Consulted",
    "Decision",
    "GuideEdit",
    "GuidePublication",
    "Pattern",
    "Pin",
    "Question",
]
