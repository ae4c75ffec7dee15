"""What maintainers write down. All of it is kept for good."""

from knowledge.curating.models import GuideEdit, GuidePublication
from knowledge.models.decisions import Decision
from knowledge.models.patterns import TEAM, Pattern
from knowledge.models.pins import Pin

__all__ = ["TEAM", "Decision", "GuideEdit", "GuidePublication", "Pattern", "Pin"]
