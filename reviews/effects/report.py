"""All of a repository's effects, for the API and the command."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isfinite
from typing import Any

from reviews.domain.wording import counted, one_line
from reviews.effects import wording
from reviews.effects.measuring import Effect, Row, Side, Stage, effects
from reviews.effects.rules import live_rules
from reviews.effects.weighing import Change
from reviews.models import PolicyVersion, Repository
from reviews.moderation.reach import live_version


@dataclass(frozen=True)
class Report:
    """The effects of all of a repository's live rules, as JSON or as text."""

    version: PolicyVersion | None
    effects: list[Effect]

    @property
    def conclusion(self) -> str:
        if not self.version:
            return "No policy is live. Publish one and merge it, then sync."
        if not self.effects:
            return "The live policy's noise filter has no rules."
        return wording.conclusion(self.effects)

    def as_json(self) -> dict[str, Any]:
        rules = [_effect_json(effect) for effect in self.effects]
        number = self.version.number if self.version else None
        return {"live_version": number, "conclusion": self.conclusion, "rules": rules}

    def as_text(self) -> str:
        return "\n".join(map(one_line, self._lines()))

    def _lines(self) -> Iterator[str]:
        yield self.conclusion
        for effect in self.effects:
            live = effect.live
            yield from (
                "",
                f"{live.rule.name}  (live since {live.live_at:%Y-%m-%d}, {live.version})",
            )
            if not effect.rows:
                yield "  No comment matched this rule in the periods that are compared."
            for row in effect.rows:
                yield f"  {row.reviewer}: {wording.word(row.shown.result)}. {wording.reason(row)}"
                yield f"    before: {_side_text(row.before)}"
                yield f"    after:  {_side_text(row.after)}"
                yield from (f"    {note}" for note in wording.notes(row))


def report(repo: Repository) -> Report:
    version = live_version(repo)
    return Report(version, effects(repo, version, live_rules(version)) if version else [])


def _side_text(side: Side) -> str:
    raised, shown = side.at[Stage.RAISED], side.at[Stage.SHOWN]
    if shown.rate is None:
        return "no reviewed pull request"
    reviewed = counted(shown.requests, "pull request")
    said = f"{shown.rate:.2f} per pull request ({shown.comments:,} in {reviewed})"
    return said if raised == shown else f"{said} shown, of {raised.comments:,} raised"


def _effect_json(effect: Effect) -> dict[str, Any]:
    live = effect.live
    return {
        "id": live.rule.id,
        "rule": live.rule.name,
        "version": live.version.number,
        "live_at": live.live_at,
        "reviewers": [_row_json(row) for row in effect.rows],
    }


def _row_json(row: Row) -> dict[str, Any]:
    return {
        "reviewer": row.reviewer,
        "result": row.shown.result,
        "reason": wording.reason(row),
        "notes": list(wording.notes(row)),
        "before": _side_json(row.before),
        "after": _side_json(row.after),
        "shown": _change_json(row.shown),
        "raised": _change_json(row.raised),
        "straddling_requests": row.straddling,
        "caught_first_by": dict(row.caught_first),
    }


def _side_json(side: Side) -> dict[str, Any]:
    row: dict[str, Any] = {"from": side.first, "to": side.last, "requests": side.others.requests}
    row |= {"recorded_reviews": side.recorded, "others": side.others.comments}
    for stage, frequency in side.at.items():
        row |= {stage.value: frequency.comments, f"{stage}_per_request": frequency.rate}
    return row


def _change_json(change: Change) -> dict[str, Any]:
    ratio = change.ratio
    return {
        "result": change.result,
        "ratio": ratio and ratio.value,
        "ratio_interval": ratio and [ratio.low, ratio.high if isfinite(ratio.high) else None],
        "more_requests": change.more_requests or None,
    }
