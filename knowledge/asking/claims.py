"""Read the model's reply, and keep only the claims whose quotations are in their sources."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from knowledge.asking import quotations
from knowledge.asking.records import Claim, Dossier
from reviews.domain.findings.prose import unmarked
from reviews.domain.quoting import inert

MAX_CLAIMS, MAX_CLAIM_CHARS, MAX_QUOTE_CHARS = 8, 500, 1000
_START = re.compile(r'\{\s*+"claims"')
_MOST_STARTS = 20


class _Stated(BaseModel):
    """A claim as the model wrote it, before it is checked."""

    source: int
    quote: Annotated[str, Field(max_length=MAX_QUOTE_CHARS)]
    claim: Annotated[str, Field(max_length=MAX_CLAIM_CHARS), AfterValidator(unmarked)]


class Checked(NamedTuple):
    """The claims that passed the check, and the number that did not."""

    claims: list[Claim]
    dropped: int


def checked(reply: str, dossiers: Sequence[Dossier]) -> Checked | None:
    """Check each claim in the model's reply against its source.

    Returns None if the reply has no list of claims. A claim that is stated twice counts once.
    """
    if (stated := _listed_in(reply)) is None:
        return None
    by_number = {dossier.source.number: dossier for dossier in dossiers}
    distinct = list({repr(item): item for item in stated}.values())
    found = (_claim(n, item, by_number) for n, item in enumerate(distinct[:MAX_CLAIMS], 1))
    claims = [claim for claim in found if claim]
    return Checked(claims, len(distinct) - len(claims))


def _listed_in(reply: str) -> list[Any] | None:
    """Find the list of claims in a reply.

    Models put prose and code fences around their JSON, and may first repeat the example from the
    prompt, so the last list is used.
    """
    decoder, lists = json.JSONDecoder(strict=False), []
    for start in islice(_START.finditer(reply), _MOST_STARTS):
        try:
            lists.append(decoder.raw_decode(reply, start.start())[0]["claims"])
        except (ValueError, RecursionError):
            return None
    return lists[-1] if lists and isinstance(lists[-1], list) else None


def _claim(number: int, item: object, dossiers: Mapping[int, Dossier]) -> Claim | None:
    with suppress(ValidationError):
        stated = _Stated.model_validate(item)
        if (dossier := dossiers.get(stated.source)) and _quotes_truly(stated.claim, dossier):
            return _with_evidence(number, stated, dossier)
    return None


def _quotes_truly(claim: str, dossier: Dossier) -> bool:
    """Check that whatever the claim itself puts in quotation marks is in the source."""
    texts = [*(passage.text for passage in dossier.passages), *dossier.about.values()]
    return all(
        any(quotations.find(words, text) for text in texts) for words in quotations.quoted_in(claim)
    )


def _with_evidence(number: int, stated: _Stated, dossier: Dossier) -> Claim | None:
    """Attach the quotation's author and date. If two comments have it, the earlier one is used."""
    # A name such as `@Override` is no mention.
    text = inert(stated.claim.replace("`@", "＠").replace("`", ""))
    if not any(map(str.isalnum, text)) or not quotations.is_long_enough(stated.quote):
        return None
    for passage in dossier.passages:
        if found := quotations.find(stated.quote, passage.text):
            return Claim(
                number=number,
                text=text,
                source=stated.source,
                author=passage.author or None,
                date=passage.at,
                **found._asdict(),
            )
    return None
