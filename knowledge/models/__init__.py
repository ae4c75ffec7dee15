"""What maintainers write down, which is kept for good, and the last hour's questions."""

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
