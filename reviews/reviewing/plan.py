"""Work out what each reviewer would be sent. A dry run and a cost estimate stop here."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

from reviews.domain.errors import UserError
from reviews.domain.policy.modes import named_mode
from reviews.domain.policy.schema import Mode, Policy
from reviews.domain.policy.values import path_matcher
from reviews.domain.review.change import ChangedFile
from reviews.domain.review.reviewers import Reviewer, Setup
from reviews.domain.review.risk import weighed
from reviews.domain.review.situation import Risk, Situation
from reviews.reviewing.excerpts import Excerpt, Row, read_around
from reviews.reviewing.packets import BYTES_PER_TOKEN, Packet, Piece, Writer, tokens_in
from reviews.reviewing.secrets import without_secrets

__all__ = ["BYTES_PER_TOKEN", "Packet", "Plan", "plan_review"]

_PLAIN = Situation()


@dataclass
class Plan:
    """Everything that a review will do, worked out before any model is called.

    It has the reviewers, the packets that each will be sent, and what is left out and why.
    `plan_review` makes it, and `engine.carry_out` runs it.
    """

    files: Sequence[ChangedFile]
    policy: Policy
    mode_name: str
    reviewers: dict[str, Reviewer] = field(default_factory=dict)
    packets: list[Packet] = field(default_factory=list)
    """The riskiest first."""
    notes: list[str] = field(default_factory=list)
    """What is left out on purpose."""
    gaps: list[str] = field(default_factory=list)
    """What should be reviewed and will not be."""
    situation: Situation = _PLAIN
    left_out: frozenset[str] = frozenset()
    """The files that did not fit, whole or in part."""
    short_handed: frozenset[str] = frozenset()
    """The files that were to go to a reviewer which cannot run."""
    risks: tuple[Risk, ...] = ()

    @property
    def mode(self) -> Mode:
        return named_mode(self.policy, self.mode_name)

    @property
    def changed_lines(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def tokens(self) -> int:
        """An estimate of the prompts to all reviewers, before any tool call."""
        return sum(map(self._cost, self.packets))

    @property
    def requests(self) -> list[tuple[str, Packet]]:
        """Each reviewer's name with each packet, as it is sent to that reviewer."""
        return [(name, one.addressed(name)) for name in self.reviewers for one in self.packets]

    def _cost(self, packet: Packet) -> int:
        return sum(packet.addressed(name).tokens for name in self.reviewers)

    def within_budget(self, tokens: int, why: str) -> "Plan":
        """A copy with only the first packets that fit in `tokens`. `why` explains the new gaps."""
        costs = accumulate(map(self._cost, self.packets))
        kept = sum(cost <= tokens for cost in costs)
        late = dict.fromkeys(path for packet in self.packets[kept:] for path in packet.paths)
        return replace(
            self,
            packets=self.packets[:kept],
            gaps=[*self.gaps, *(_skipped(path, why) for path in late if path not in self.left_out)],
            left_out=self.left_out.union(late),
        )


class _Packing(NamedTuple):
    """Pieces grouped into requests, and the files that did not fit or have too long a line."""

    batches: list[list[Piece]]
    late: list[str]
    too_wide: list[str]


def plan_review(
    files: Sequence[ChangedFile],
    policy: Policy,
    mode: str,
    setup: Setup,
    focus: str = "",
    situation: Situation = _PLAIN,
) -> Plan:
    """Plan the review of these files. `focus` is an extra instruction for the reviewers."""
    plan = Plan([without_secrets(file) for file in files], policy, mode, situation=situation)
    _choose_reviewers(plan, setup)
    ranked = _rank(plan)
    if not plan.reviewers and not plan.gaps:
        plan.notes.append("No reviewer is enabled, so only patterns were checked.")
        return plan
    excerpts = list(_excerpts(plan, ranked))
    if situation.only is not None and not excerpts:
        plan.gaps.clear()
    if plan.gaps:
        plan.short_handed = frozenset(excerpt.file.path for excerpt in excerpts)
    if plan.reviewers and excerpts:
        packing = _fit(plan, excerpts, setup)
        plan.gaps += (f"Skipped {p}: one line is over the token budget." for p in packing.too_wide)
        why = "the token budget of one review is spent"
        plan.gaps += (_skipped(path, why) for path in packing.late)
        plan.left_out = frozenset([*packing.too_wide, *packing.late])
        writer = Writer(ranked, policy, plan.mode, focus, situation, [*plan.reviewers])
        plan.packets = [writer.packet(batch) for batch in packing.batches]
    return plan


def _skipped(path: str, why: str) -> str:
    return f"Skipped {path}, whole or in part: {why.removesuffix('.')}."


def _choose_reviewers(plan: Plan, setup: Setup) -> None:
    """Set the plan's reviewers. A mode that names none gets all that are enabled."""
    enabled = {name: reviewer for name, reviewer in setup.reviewers.items() if reviewer.enabled}
    named = dict.fromkeys(plan.situation.reviewers or plan.mode.reviewers or enabled)
    plan.gaps += (f"The reviewer {n} is not enabled here." for n in named if n not in enabled)
    chosen = {name: enabled[name] for name in named if name in enabled}
    barred = [name for name in chosen if plan.situation.is_untrusted and not chosen[name].url]
    plan.reviewers = {name: chosen[name] for name in chosen if name not in barred}
    (plan.notes if plan.reviewers else plan.gaps).extend(
        f"The reviewer {name} was not run: a command-line agent never reviews a fork's change."
        for name in barred
    )
    if plan.mode.require_agreement and len(plan.reviewers) < 2:
        plan.gaps.append(
            "The mode requires that two reviewers agree, and "
            f"{'only one' if plan.reviewers else 'none'} can run, so no model's finding can block."
        )


def _rank(plan: Plan) -> list[ChangedFile]:
    """The files in the order in which they are sent. This also sets the plan's `risks`."""
    is_ignored = path_matcher(plan.policy.noise_filter.ignore_files)
    pairs = sorted(((weighed(file), file) for file in plan.files), key=lambda p: -p[0].weight)
    plan.risks = tuple(
        Risk(file.path, why.reason)
        for why, file in pairs
        if why.reason and not is_ignored(file.path)
    )
    return sorted((file for _, file in pairs), key=lambda f: f.path not in plan.situation.first)


def _excerpts(plan: Plan, files: Sequence[ChangedFile]) -> Iterator[Excerpt]:
    is_ignored, only = path_matcher(plan.policy.noise_filter.ignore_files), plan.situation.only
    for file in files:
        if only is not None and file.path not in only:
            continue
        reasons = {
            "the policy ignores it": is_ignored(file.path),
            "it is binary": file.is_binary,
            "it is deleted": file.is_deleted,
            "such files hold secrets": file.holds_secrets,
        }
        if reason := next((reason for reason, holds in reasons.items() if holds), ""):
            plan.notes.append(f"Skipped {file.path}: {reason}.")
            continue
        places: Collection[int] | None = None if only is None else set(only[file.path])
        standing = [finding for finding in plan.situation.standing if finding.path == file.path]
        if any((excerpt := Excerpt(file, places, standing)).changes()):
            yield excerpt


def _fit(plan: Plan, excerpts: Sequence[Excerpt], setup: Setup) -> _Packing:
    if not plan.situation.source:
        return _packed(excerpts, setup, 0)
    try:
        read_around(excerpts, plan.situation.source)
    except UserError as error:
        plan.notes.append(f"The code around the change could not be read: {error}")
    wide = _packed(excerpts, setup, setup.scope_lines)
    # If whole functions push some changes out, send every change with less context instead.
    return _packed(excerpts, setup, 0) if wide.late else wide


def _packed(excerpts: Sequence[Excerpt], setup: Setup, scope_lines: int) -> _Packing:
    packing, room = _Packing([], [], []), 0
    for excerpt in excerpts:
        path, rows = excerpt.file.path, excerpt.rows(setup.context_lines, scope_lines)
        budget = setup.token_budget - tokens_in(Piece(path, ()).text)
        if any(tokens_in(f"{row.text}\n") > budget for row in rows):
            packing.too_wide.append(path)
            continue
        for piece in _pieces(path, rows, budget):
            cost = tokens_in(piece.text)
            if cost > room and len(packing.batches) < setup.max_requests:
                packing.batches.append([])
                room = setup.token_budget
            if cost <= room:
                packing.batches[-1].append(piece)
                room -= cost
            elif path not in packing.late[-1:]:
                packing.late.append(path)
    return packing


def _pieces(path: str, rows: Sequence[Row], budget: int) -> Iterator[Piece]:
    """Split a file's rows into pieces that each fit the token budget."""
    start, room = 0, budget
    for index, row in enumerate(rows):
        if (cost := tokens_in(f"{row.text}\n")) > room:
            yield Piece(path, rows[start:index])
            start, room = index, budget
        room -= cost
    yield Piece(path, rows[start:])
