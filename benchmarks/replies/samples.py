"""Load labelled threads for training and scoring, in the form that the importer gives them."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import json_lines
from reviews.domain.dates import UNDATED
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.threads import CommentRecord
from reviews.domain.outcomes.threads import Thread
from reviews.domain.outcomes.verdicts import Outcome, outcome_of
from reviews.formats.bots.comment import read_comment, visible_text
from reviews.formats.registry import read

WRITTEN = Path(__file__).with_name("written.txt")


class Label(NamedTuple):
    file: str
    thread_id: str
    project: str
    outcome: Outcome
    """`open` where the replies do not say."""
    is_doubtful: bool = False


class Example(NamedTuple):
    label: Label
    thread: Thread


def replied_labels(samples: Path) -> list[Label]:
    with (samples / "labels/replied_outcomes.tsv").open(newline="") as rows:
        return [
            _label("threads/replied", row, row["project"], row["low_confidence"] == "yes")
            for row in csv.DictReader(rows, delimiter="\t")
        ]


def held_out(samples: Path) -> set[str]:
    """Every fourth project by name. Nothing was tuned on their threads."""
    return set(sorted({label.project for label in replied_labels(samples)})[3::4])


def examples(samples: Path) -> list[Example]:
    labels = replied_labels(samples) + [
        _label(row["file"], row, row["repo"].split("/")[-1], row["low_confidence"])
        for row in json_lines(samples / "labels/thread_outcomes.jsonl")
    ]
    threads = {name: _threads(samples / name) for name in {label.file for label in labels}}
    once = {label.thread_id: label for label in labels}
    return [Example(label, threads[label.file][id]) for id, label in once.items()]


def written(path: Path = WRITTEN) -> Iterator[Example]:
    """Replies of our own to a bot, one a line, each under a heading such as `[accepted]`."""
    outcome = Outcome.OPEN
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()):
        if line.startswith("[") and line.endswith("]"):
            outcome = Outcome(line[1:-1])
        elif line and not line.startswith("#"):
            first = CommentRecord(source_id="1", thread_id="1", author="reviewer", is_bot=True)
            reply = CommentRecord(source_id="2", thread_id="1", author="author", body=line)
            label = Label(path.name, str(number), path.name, outcome)
            yield Example(label, Thread(first, [reply], UNDATED))


def _label(file: str, row: dict[str, str], project: str, is_doubtful: bool) -> Label:
    outcome = outcome_of(row["outcome"]) or Outcome.OPEN
    return Label(file, str(row["thread_id"]), project.lower(), outcome, is_doubtful)


def _files_in(path: Path) -> list[Path]:
    return sorted(path.glob("*.json")) if path.is_dir() else [path]


def _threads(path: Path) -> dict[str, Thread]:
    grouped = defaultdict(list)
    for file in _files_in(path):
        for comment in read(file.read_bytes(), file.name).discussion.comments:
            grouped[comment.thread_id].append(comment)
    return {id: _thread(id, comments) for id, comments in grouped.items()}


def _thread(id: str, comments: list[CommentRecord]) -> Thread:
    first, *replies = sorted(
        comments, key=lambda one: (one.source_id != id, one.created_at or UNDATED, one.position)
    )
    is_bot = read_comment(first).claim.reviewer_kind != ReviewerKind.HUMAN
    return Thread(
        first.model_copy(update={"is_bot": is_bot}),
        [reply.model_copy(update={"body": visible_text(reply.body)}) for reply in replies],
        first.created_at or UNDATED,
    )
