"""Measure how much later noise the proven suggestions remove, and what they lose.

It plants noise in generated histories, makes suggestions from the earlier findings, and applies
them to the later ones.
"""

import random
from argparse import ArgumentParser

from benchmarks.harness import print_table, share
from reviews.domain.outcomes.rates import NOISE
from reviews.domain.policy.merge import layered
from reviews.domain.policy.noise import Facts, Sieve
from reviews.domain.policy.schema import EMPTY, Data, Policy
from reviews.domain.policy.suggest import Past, suggest

_CATEGORIES = ["bug", "performance", "error-handling", "maintainability", "tests", "security"]
_FOLDERS = ["src/api", "src/core", "web", "lib/store"]
_OPENINGS = ["This call can fail on", "Possible leak in", "Wrong bound for", "Slow lookup of"]


def planted_history(seed: int, size: int) -> list[Past]:
    """A category, a folder and a phrase are 95% noise. So is 15% of the rest, which no rule
    finds."""
    pick, history = random.Random(seed), []
    for index in range(size):
        planted = pick.choices(["", "category", "folder", "phrase"], [64, 14, 11, 11])[0]
        opening = "Consider refactoring" if planted == "phrase" else pick.choice(_OPENINGS)
        facts = Facts(
            change=f"#{index // 5}",
            reviewer_kind="ai",
            reviewer=pick.choice(["one", "two"]),
            category="style" if planted == "category" else pick.choice(_CATEGORIES),
            severity=pick.choice(["high", "medium", "medium", "low"]),
            rule="",
            path=f"{'generated' if planted == 'folder' else pick.choice(_FOLDERS)}/{index % 30}.py",
            line_start=1,
            message=f"{opening} `name_{pick.randrange(500)}`.",
            code="",
            suggestion="",
            replacement="",
            confidence=pick.random(),
            changed_lines=None,
        )
        is_noise = pick.random() < (0.95 if planted else 0.15)
        history.append(Past(str(index), pick.choice(NOISE) if is_noise else "accepted", "", facts))
    return history


def shuffled(history: list[Past], seed: int) -> list[Past]:
    outcomes = random.Random(seed).sample([past.outcome for past in history], len(history))
    return [past._replace(outcome=outcome) for past, outcome in zip(history, outcomes, strict=True)]


def later_effect(known: list[Past], later: list[Past]) -> tuple[list[bool], list[bool]]:
    """Whether each later noisy finding is held back, and each later accepted one."""
    data: Data = {"schema": 1}
    for suggestion in suggest(known, EMPTY):
        data = layered(data, suggestion.change)
    reasons = Sieve(Policy.model_validate(data).noise_filter).reasons([p.facts for p in later])
    held = [(past.outcome in NOISE, bool(why)) for past, why in zip(later, reasons, strict=True)]
    return [h for is_noise, h in held if is_noise], [h for is_noise, h in held if not is_noise]


def main() -> None:
    ArgumentParser(description=__doc__).parse_args()
    rows = []
    for size in 200, 500, 2000:
        noise, accepted, quiet = list[bool](), list[bool](), list[bool]()
        for seed in range(20):
            history = planted_history(seed, size + 500)
            removed, lost = later_effect(history[:size], history[size:])
            noise, accepted = noise + removed, accepted + lost
            quiet.append(not suggest(shuffled(history[:size], seed), EMPTY))
        rows.append([size, share(noise), share(accepted), share(quiet)])
    print_table(["Verdicts", "Later noise removed", "Accepted lost", "Silent when shuffled"], rows)


if __name__ == "__main__":
    main()
