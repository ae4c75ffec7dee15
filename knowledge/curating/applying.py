"""Apply maintainers' edits to a guide, and then cut each section to its length."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from knowledge.queries.guide.parts import Area, Guide


@dataclass(frozen=True)
class Review:
    guide: Guide


def review(area: Area, unedited: Callable[[Area], Guide]) -> Review:
    draft = unedited(area)
    sections = [replace(one, items=one.items[: one.most]) for one in draft.sections]
    return Review(replace(draft, sections=sections))
