"""Findings to draw from, and a person who answers."""

from reviews.spot_checks import answering, drawing
from reviews.spot_checks.models import Answer
from reviews.spot_checks.results import Report, spot_checks
from tests.factories import make_finding


def make_findings(count, repo=None, **fields):
    """Each on a request of its own."""
    return [make_finding(f"Claim {n}", repo, change=str(n), **fields) for n in range(count)]


def drawn(**asked):
    return drawing.draw("ann", **(asked if "category" in asked else {"reviewer": "ocr"} | asked))[0]


def answer_all(check, say=lambda pick: "accepted", most=None):
    for pick in check.sample.filter(answer="")[:most]:
        answering.answer(pick, Answer(say(pick)), "ann")


def report_of(check):
    return Report(spot_checks().get(pk=check.pk))
