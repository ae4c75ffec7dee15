"""Measure how early tentative suggestions appear, and how often they are right.

It uses generated histories with planted noise. With `--home`, it lists the suggestions for the
repositories of a real data folder instead.
"""

import random
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice

from benchmarks.harness import print_table, share, start_django, timed
from benchmarks.suggestions import planted_history, shuffled
from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.schema import EMPTY
from reviews.domain.policy.suggest import OLDER_SHARE, Past, Suggestion, suggest, with_suggestions
from reviews.domain.policy.tentative.choosing import tentative
from reviews.domain.policy.tentative.records import Tentative

SEEDS = 30
_CATEGORIES = (
    ["bug"] * 4 + ["maintainability"] * 2 + ["documentation", "style", "tests", "security"]
)
_FOLDERS = ["src/api", "src/core", "web", "tests", "docs"]
_WORDS = [f"{a}{b}{c}t" for a in "bcdfglmprs" for b in ("a", "o", "u", "ee") for c in "lnrps"]
_RECURRING = [
    "Add a language to the fenced code block in `{}`.",
    *("Import of '{}' is not used.", "Add a docstring to `{}`.", "Close `{}` after reading."),
    *("Magic number in `{}`.", "`{}` catches every exception.", "Duplicate key `{}`."),
]


def _finding(pick: random.Random, request: int) -> Facts:
    reviewer = pick.choice(["rabbit", "pilot"])
    recurring = pick.choice(_RECURRING[:1] + _RECURRING) if pick.random() < 0.2 else ""
    return Facts(
        change=f"#{request}",
        reviewer_kind="ai",
        reviewer=reviewer,
        category=pick.choice(_CATEGORIES),
        severity=pick.choice(["critical", "critical", "high", "low"])
        if reviewer == "rabbit"
        else "unknown",
        rule="",
        path=f"{pick.choice(_FOLDERS)}/{pick.randrange(30)}.py",
        line_start=1,
        message=recurring.format(pick.choice(_WORDS)) or " ".join(pick.sample(_WORDS, 8)),
        code="",
        suggestion="",
        replacement="",
        confidence=None,
        changed_lines=None,
    )


def _is_planted(facts: Facts) -> bool:
    kinds = ("rabbit", "style"), ("pilot", "documentation")
    return (facts.reviewer, facts.category) in kinds or "fenced code" in facts.message


def bots_history(seed: int, is_planted: bool = True) -> Iterator[Past]:
    """Two bots, one of which calls half its findings critical. One request in eight is ignored
    whole, and the others about a quarter. One comment, and a category of each bot, are 90%
    unwanted."""
    pick, ids = random.Random(seed), count()
    for request in count():
        usual = 1 if pick.random() < 1 / 8 else pick.betavariate(2, 6)
        for _ in range(1 + int(pick.expovariate(1 / 6))):
            facts = _finding(pick, request)
            odds = max(usual, 0.9) if is_planted and _is_planted(facts) else usual
            against = pick.choices(["ignored", "false_positive", "wont_fix"], [8, 1, 1])[0]
            outcome = "ignored" if usual == 1 else against if pick.random() < odds else "accepted"
            yield Past(str(next(ids)), outcome, "", facts)


def hinted(history: Sequence[Past]) -> list[Tentative]:
    return tentative(history, EMPTY, suggest(history, EMPTY))


def held_by(suggestions: Sequence[Suggestion], findings: Sequence[Past]) -> list[bool]:
    sieve = Sieve(with_suggestions(EMPTY.noise_filter, suggestions))
    return [*map(bool, sieve.reasons([past.facts for past in findings]))]


def continued(history: Sequence[Past], more: int) -> list[Past]:
    """At the same rates: the same findings again, on new requests, with each kind evenly spaced."""
    kinds = defaultdict(list)
    for past in history:
        kinds[past.facts.category, past.facts.reviewer, past.outcome].append(past)
    places = {p.id: (n + 0.5) / len(kind) for kind in kinds.values() for n, p in enumerate(kind)}
    spaced = sorted(history, key=lambda past: places[past.id])
    again = (
        past._replace(
            id=f"{past.id}.{turn}", facts=past.facts._replace(change=f"{past.facts.change}.{turn}")
        )
        for turn in count()
        for past in spaced
    )
    return [*history, *islice(again, more)]


def is_settled(one: Tentative, longer: Sequence[Past]) -> bool:
    """Whether most of its findings are now under proven suggestions. For one that stays tentative,
    those that need no more verdicts count too."""
    proven = suggest(longer, EMPTY)
    others = tentative(longer, EMPTY, proven) if one.settling.limit else []
    settled = [other for other in others if other.settling.verdicts == 0]
    if "prompts" in one.change:
        return any(other.change == one.change for other in settled)
    both = zip(held_by([one], longer), held_by([*proven, *settled], longer), strict=True)
    covered = [is_covered for is_own, is_covered in both if is_own]
    return sum(covered) > len(covered) / 2


def print_worth() -> None:
    rows = []
    for size in 15, 60, 200, 768:
        results = defaultdict(list)
        for seed in range(SEEDS):
            history = [*islice(bots_history(seed), size + 500)]
            known, later = history[:size], history[size:]
            results["proven"].append(bool(proven := suggest(known, EMPTY)))
            results["tentative"].append(bool(found := tentative(known, EMPTY, proven)))
            held = zip(later, held_by(found, later), strict=True)
            results["later"] += [past.outcome != "accepted" for past, is_held in held if is_held]
            results["shuffled"].append(bool(hinted(shuffled(known, seed))))
            results["plain"].append(bool(hinted([*islice(bots_history(seed, False), size)])))
        rows.append([size, *map(share, results.values())])
    head = "Any proven", "Any tentative", "Later findings held back that were unwanted"
    print_table(["Verdicts", *head, "Any when shuffled", "Any with nothing planted"], rows)


def print_settling() -> None:
    results = defaultdict(list)
    for seed in range(SEEDS):
        for size in 60, 200:
            for stream in [*islice(bots_history(seed), 3000)], planted_history(seed, 3000):
                for one in hinted(history := stream[:size]):
                    if more := one.settling.among:
                        longer = (continued(history, n) for n in (more // 2, more))
                        tried = (is_settled(one, h) for h in (*longer, stream[: size + more]))
                        results[not one.settling.limit].append([*tried])
    names = {True: "Can be proven", False: "Stays a person's choice"}
    rows = [[names[key], *map(share, zip(*results[key], strict=True))] for key in results]
    head = "Half the verdicts, same rates", "All, same rates", "All, newly drawn"
    print_table(["Settled after", *head], rows)


def print_speed() -> None:
    history = [*islice(bots_history(0), 10_000)]
    proven = suggest(history, EMPTY)
    ours, theirs = (
        timed(lambda: tentative(history, EMPTY, proven)),
        timed(lambda: suggest(history, EMPTY)),
    )
    print_table(["Tentative at 10,000", "Proven"], [[f"{ours:.1f} s", f"{theirs:.1f} s"]])


def print_real(home: str) -> None:
    """Each suggestion, and then those of the older verdicts with their fate on the newer."""
    start_django(home)
    from reviews.models import Repository
    from reviews.queries.policy.backtest import decided_history

    rows = []
    for repo in *Repository.objects.order_by("name"), None:
        history = decided_history(repo)
        for cut in len(history), int(len(history) * OLDER_SHARE):
            known, later = history[:cut], history[cut:]
            for one in *suggest(known, EMPTY), *hinted(known):
                rule, said = one, f"{one.kind}: {one.subject}"
                if isinstance(one, Tentative):
                    rule, said = (
                        replace(one, change={"noise_filter": one.names}),
                        f"tentative {said}",
                    )
                held = zip(later, held_by([rule], later), strict=True)
                fate = share([past.outcome != "accepted" for past, is_held in held if is_held])
                rows.append([repo or "Base policy", f"{cut} of {len(history)}", said, fate])
    print_table(["Repository", "Verdicts", "Suggestion", "Later findings unwanted"], rows)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--home", help="a data folder to read, in place of generated histories")
    if home := parser.parse_args().home:
        print_real(home)
    else:
        print_worth()
        print_settling()
        print_speed()


if __name__ == "__main__":
    main()
