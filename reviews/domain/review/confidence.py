"""Move a model's confidence towards how often the team accepted such findings."""

from reviews.domain.review.situation import Tally

# The model's own figure counts for as much as this many verdicts.
OWN_WEIGHT = 10


def adjusted(confidence: float, tally: Tally) -> float:
    if not tally.decided:
        return confidence
    return round((OWN_WEIGHT * confidence + tally.accepted) / (OWN_WEIGHT + tally.decided), 3)
