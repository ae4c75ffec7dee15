"""Train the reply classifier, and write its weights into the package.

It needs the `train` extra. The same samples give the same file. After a change to the weights, the
features or the rules, raise the version in `reviews.domain.outcomes.readers`.
"""

from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log
from pathlib import Path

from benchmarks.replies.figures import Pair, print_figures
from benchmarks.replies.samples import WRITTEN, Example, Label, examples, held_out, written
from reviews.domain.outcomes.reading.features import Vector, vector_of
from reviews.domain.outcomes.reading.model import BIAS, CLASSES, UNIT, WEIGHTS, Model
from reviews.domain.outcomes.reading.weighing import weigh
from reviews.domain.outcomes.threads import exchange_in
from reviews.domain.outcomes.verdicts import REJECTED, Outcome

# A word that fewer projects use may be a name, and says little about other projects.
MIN_PROJECTS = 3
INVERSE_PENALTY = 1.3
# How much a label counts if the labelling model doubted it.
DOUBTFUL = 0.6
FOLDS = 5


def train(labelled: Sequence[Example]) -> Model:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    exchanges = ((one.label, exchange_in(one.thread)) for one in (*labelled, *written()))
    rows = [(label, vector_of(exchange)) for label, exchange in exchanges if exchange.answers]
    scales, columns = _scales(rows), DictVectorizer()
    table = columns.fit_transform(
        [{key: row[key] * scales[key] for key in row.keys() & scales.keys()} for _, row in rows]
    )
    # Several threads would add the same numbers in another order on each machine.
    with threadpool_limits(1):
        fitted = LogisticRegression(C=INVERSE_PENALTY, tol=1e-6, max_iter=2000).fit(
            table,
            [CLASSES.index(label.outcome) for label, _ in rows],
            [DOUBTFUL if label.is_doubtful else 1 for label, _ in rows],
        )
    weights = {
        key: row * scales[key]
        for key, row in zip(columns.feature_names_, fitted.coef_.T, strict=True)
    } | {BIAS: fitted.intercept_}
    return Model({key: [round(weight / UNIT) for weight in row] for key, row in weights.items()})


def _scales(rows: Sequence[tuple[Label, Vector]]) -> dict[int, float]:
    """The features to keep. One that leans to a side is scaled up, and so is penalised less."""
    projects: dict[int, set[str]] = defaultdict(set)
    accepting, refusing = Counter[int](), Counter[int]()
    for label, vector in rows:
        for key in vector:
            projects[key].add(label.project)
            accepting[key] += label.outcome == Outcome.ACCEPTED
            refusing[key] += label.outcome in REJECTED
    usual = accepting.total() / refusing.total()
    return {
        key: 0.6 + abs(log((accepting[key] + usual) / (refusing[key] + 1) / usual))
        for key, seen in projects.items()
        if len(seen) >= MIN_PROJECTS or WRITTEN.name in seen
    }


def cross_validated(labelled: Sequence[Example]) -> list[Pair]:
    """Each thread is read by a model that was trained on other projects."""
    projects, pairs = sorted({one.label.project for one in labelled}), []
    for fold in range(FOLDS):
        unseen = set(projects[fold::FOLDS])
        model = train([one for one in labelled if one.label.project not in unseen])
        for label, thread in (one for one in labelled if one.label.project in unseen):
            readings = weigh(exchange_in(thread), model)
            read = readings[max(readings)].outcome if readings else Outcome.OPEN
            pairs.append(Pair(label.outcome, read))
    return pairs


def for_tuning(samples: Path) -> list[Example]:
    kept_back = held_out(samples)
    return [one for one in examples(samples) if one.label.project not in kept_back]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument(
        "--cross-validate",
        action="store_true",
        help="write nothing, and print figures to tune by, from the projects that are not held out",
    )
    options = parser.parse_args()
    if options.cross_validate:
        print_figures({"Cross-validated": cross_validated(for_tuning(options.samples))})
    else:
        WEIGHTS.write_bytes(train(examples(options.samples)).to_bytes())


if __name__ == "__main__":
    main()
