"""What a back-test tried, as its lists' addresses name it: a draft, version, offer or mute."""

import json
from collections.abc import Collection, Mapping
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
    rules: NoiseFilter
    targets: list[str] | None = None


def mute_alone(rules: NoiseFilter, mute: Data) -> NoiseFilter:
    """A filter with this one rule, which protects what `rules` protect."""
    return NoiseFilter(mute=(Mute.model_validate(mute),), always_keep=rules.always_keep)


def mute_subject(repo: Repository, mute: Data) -> dict[str, str]:
    return {"repo": repo.name, "mute": json.dumps(mute, ensure_ascii=False)}


def version_subject(
    repo: Repository, version: PolicyVersion, targets: Collection[str]
) -> dict[str, str]:
    """A repository that has no version yet publishes the base, which is also its draft."""
    number = str(version.number) if version.pk else ""
    return {"repo": repo.name, "version": number, "targets": ",".join(targets) or NO_TARGETS}


def named_subject(repo: Repository | None, given: Mapping[str, str]) -> Subject:
    if repo and (files := given.get("offer")):
        offer = offer_for(repo, files.split(","))
        return Subject(offer.rules, offer.targets)
    number = given.get("version", "")[:10]
    text = find_version(repo, int(number)).text if number.isdecimal() else open_draft(repo)[0]
    rules = policy_file.parse(text).noise_filter
    if mute := given.get("mute"):
        try:
            rules = mute_alone(rules, Mute.model_validate_json(mute).model_dump())
        except ValidationError as error:
            raise UserError(policy_file.cause_of(error.errors()[0])) from None
    return Subject(rules, given["targets"].split(",") if given.get("targets") else None)
