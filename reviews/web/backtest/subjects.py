"""Name a back-tested filter in a URL, so that the list behind a count replays the same filter.

The filter can be that of the draft, a version, an import offer or a single mute.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from pydantic import ValidationError

from reviews.adoption.offer import offer_for
from reviews.domain.errors import UserError
from reviews.domain.policy.schema import Data, Mute, NoiseFilter
from reviews.formats.config import policy_file
from reviews.models import PolicyVersion, Repository
from reviews.queries.policy.versions import find_version
from reviews.services.policy.drafts import open_draft

NO_TARGETS = "none"


class Subject(NamedTuple):
    """What to back-test: a filter, and the targets to assume. None means the saved targets."""

    rules: NoiseFilter
    targets: list[str] | None = None


def with_examples(mute: Data, also: Sequence[str]) -> list[Data]:
    """The mute, and a copy of it for each further example."""
    return [mute, *(mute | {"like": example} for example in also)]


def mute_alone(rules: NoiseFilter, mute: Data, also: Sequence[str] = ()) -> NoiseFilter:
    """A filter with this one rule and its further examples, which protects what `rules` protect."""
    mutes = tuple(map(Mute.model_validate, with_examples(mute, also)))
    return NoiseFilter(mute=mutes, always_keep=rules.always_keep)


def mute_subject(repo: Repository, mute: Data, also: Sequence[str] = ()) -> dict[str, str]:
    subject = {"repo": repo.name, "mute": json.dumps(mute, ensure_ascii=False)}
    return subject | ({"also": "\n".join(also)} if also else {})


def version_subject(
    repo: Repository, version: PolicyVersion, targets: Collection[str]
) -> dict[str, str]:
    """The URL parameters for a version.

    An unsaved first version gets no number. It is a copy of the base policy, so the draft is used.
    """
    number = str(version.number) if version.pk else ""
    return {"repo": repo.name, "version": number, "targets": ",".join(targets) or NO_TARGETS}


def named_subject(repo: Repository | None, given: Mapping[str, str]) -> Subject:
    """The filter and targets that a URL's parameters name."""
    if repo and (files := given.get("offer")):
        offer = offer_for(repo, files.split(","))
        return Subject(offer.rules, offer.targets)
    number = given.get("version", "")[:10]
    text = find_version(repo, int(number)).text if number.isdecimal() else open_draft(repo)[0]
    rules = policy_file.parse(text).noise_filter
    if mute := given.get("mute"):
        also = given["also"].split("\n") if given.get("also") else []
        try:
            rules = mute_alone(rules, Mute.model_validate_json(mute).model_dump(), also)
        except ValidationError as error:
            raise UserError(policy_file.cause_of(error.errors()[0])) from None
    return Subject(rules, given["targets"].split(",") if given.get("targets") else None)
