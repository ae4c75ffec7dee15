"""`ocr-web policy adopt`, and the lines that announce the offer after a sync."""

import shlex
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from reviews.adoption import answering
from reviews.adoption.found import found_in
from reviews.adoption.offer import Offer, all_but, offer_for
from reviews.domain.errors import UserError
from reviews.domain.wording import counted, one_line
from reviews.formats.team_files.importing import FileReport
from reviews.models import Repository

ANNOUNCED = 10

Account = Callable[[FileReport], Iterable[str]]
"""The lines that say what a file gave, as `policy import` prints them."""


def announcements(repos: Iterable[Repository]) -> Iterator[str]:
    waiting = [found for found in found_in(repos) if found.is_open]
    for found in waiting[:ANNOUNCED]:
        name = found.repo.name
        yield (
            f"{name} has {counted(len(found.files), 'config file')} for "
            f"{', '.join(found.reviewers)} ({', '.join(found.named)}). To see the policy that "
            f"this would give, run: ocr-web policy adopt --repo {shlex.quote(name)} --dry-run"
        )
    if rest := len(waiting[ANNOUNCED:]):
        yield f"The Policies page names {rest:,} more with such files."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--skip", action="append", metavar="PATH", help="leave this file out; repeatable"
    )
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--dry-run", action="store_true", help="preview the policy without saving it"
    )
    either.add_argument(
        "--dismiss", action="store_true", help="stop offering these files for import"
    )


def run(
    repo: Repository, options: dict[str, Any], actor: str, account_of: Account
) -> tuple[object, str]:
    """The JSON value and the text to print."""
    if options["dismiss"]:
        answering.set_dismissed(repo, True, actor)
        return {"dismissed": True}, f"The files of {repo.name} will not be announced again."
    if not found_in([repo]):
        raise UserError(f"The last sync found no reviewer's config file in {repo.name}.")
    chosen = all_but(repo, options["skip"] or [])
    if options["dry_run"]:
        offer = offer_for(repo, chosen)
        return offer.as_json(), _text([*_files(offer, account_of), *_preview(offer)])
    adopted = answering.adopt(repo, actor, chosen)
    offer = adopted.offer
    tried = offer.backtest.summary().split("\n") if offer.adds_settings else []
    return adopted.as_json(), _text([*_files(offer, account_of), *tried, adopted.outcome])


def _text(lines: list[str]) -> str:
    return "".join(f"{one_line(line)}\n" for line in lines)


def _files(offer: Offer, account_of: Account) -> Iterator[str]:
    for file in offer.files.listed:
        if file.is_chosen:
            yield from account_of(file.report)
        else:
            yield f"{file.change.path} ({file.reviewer})"
            yield f"  Cannot be read: {file.report.fault}" if file.report.fault else "  Left out."
    if offer.files.unlisted:
        yield f"{counted(offer.files.unlisted, 'more file')} not read."
    for name in offer.replaced:
        inherited = ", and stops following the base policy" * (name in offer.leaving_the_base)
        yield f"{name} gets a new value{inherited}."


def _preview(offer: Offer) -> Iterator[str]:
    if offer.problem:
        yield offer.problem
        return
    if offer.adds_settings:
        yield from ("", *offer.diff.split("\n"), "", *offer.backtest.as_text().split("\n"), "")
        yield f"This would {'join the draft' if offer.is_for_draft else 'be saved as a version'}."
    else:
        yield "This would add nothing to the policy."
    if offer.new_targets:
        yield f"Publishing would then also update the files of {', '.join(offer.new_reviewers)}."
    if offer.shares_texts:
        yield (
            "Publishing also gives each reviewer the instructions from the others' files. "
            "To keep a file's text to its own reviewer, leave it out with --skip."
        )
    yield "Nothing was saved."
