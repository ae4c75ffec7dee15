"""Decide when claims from different runs are the same finding. Start reading at `match`.

A claim is recognised by its reviewer, pull request, path and stated rule or category, together with
the flagged code, or with the message if either side has no code. Line numbers, severity and
inferred values are left out, so that a finding survives edits around it. Keys are stored, so
changing how one is made needs a migration.
"""

import hashlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from reviews.domain.findings.records import Claim

CODE_KEY, MESSAGE_KEY = "c:", "m:"


def digest(*parts: object) -> str:
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=16).hexdigest()


def digest_of_pieces(pieces: Iterable[str]) -> str:
    """Hash a large text piece by piece, without joining it in memory."""
    hashed = hashlib.blake2b(digest_size=16)
    for piece in pieces:
        hashed.update(piece.encode())
    return hashed.hexdigest()


def short_id(*parts: object) -> str:
    return digest(*parts)[:12]


def alias_key(finding_id: str) -> str:
    """The key by which the ID of a merged finding leads to the finding that absorbed it."""
    return f"i:{finding_id}"


@dataclass(frozen=True, slots=True)
class Keys:
    """The two hashes that a claim is recognised by: of its message, and of its code if any."""

    message: str
    code: str | None
    is_misread: bool = False
    """These are the keys of the claim's `misread_as`."""

    @property
    def strongest_first(self) -> tuple[str, ...]:
        return (self.code, self.message) if self.code else (self.message,)


@dataclass(frozen=True, slots=True)
class Sighting:
    """A claim, reduced to what identifies it."""

    keys: Keys
    by_name: tuple[Keys, ...]
    """The claim's keys under each name that its file has had, oldest first. The keys of a
    misreading come before the others."""
    line: int
    finding_id: str | None = None
    """The finding that the claim was matched to before, if it is being matched again."""

    @classmethod
    def of(
        cls,
        claim: Claim,
        repo: str,
        pull_request: int | None,
        names: Sequence[str] = (),
        finding_id: str | None = None,
    ) -> Self:
        by_name = _keys_by_name(claim, repo, pull_request, names)
        misread: list[Keys] = []
        if claim.misread_as:
            wrong = claim.model_copy(update=claim.misread_as.model_dump(exclude_none=True))
            # A reviewer that the upload named was never misread.
            for reviewer in dict.fromkeys([wrong.reviewer, claim.reviewer]):
                named = wrong.model_copy(update={"reviewer": reviewer})
                found = _keys_by_name(named, repo, pull_request, names).values()
                misread += (replace(keys, is_misread=True) for keys in found)
        every = (*misread, *by_name.values())
        return cls(by_name[claim.path], every, claim.line_start or 0, finding_id)


def _keys_by_name(
    claim: Claim, repo: str, pull_request: int | None, names: Sequence[str]
) -> dict[str, Keys]:
    topic = (claim.rule or claim.category_stated).casefold()
    message, code = " ".join(claim.message.split()), "".join(claim.code.split())

    def keys(path: str) -> Keys:
        scope = repo, pull_request or "", claim.reviewer.casefold(), path, topic
        by_code = CODE_KEY + digest(*scope, code) if code else None
        return Keys(MESSAGE_KEY + digest(*scope, message), by_code)

    return {path: keys(path) for path in dict.fromkeys([*names, claim.path])}


@dataclass(frozen=True, slots=True)
class Known:
    """A stored finding that shares a key with some sighting."""

    id: str
    line: int
    keys: frozenset[str]

    @property
    def has_code(self) -> bool:
        return any(key.startswith(CODE_KEY) for key in self.keys)


def match(sightings: Sequence[Sighting], known: Iterable[Known]) -> dict[int, str]:
    """Pair the sightings of one run, by index, with finding ids. No finding is used twice."""
    matcher = _Matcher(sightings, known)
    if not matcher.holders:
        return {}
    depth = max((len(sighting.by_name) for sighting in sightings), default=0)
    # Equal keys are told apart by message, so the passes that need both come first.
    for use_code, use_message in (True, True), (True, False), (False, True):
        for name in range(depth):
            matcher.pair_by(name, use_code, use_message)
    return matcher.paired


class _Matcher:
    def __init__(self, sightings: Sequence[Sighting], known: Iterable[Known]) -> None:
        self.sightings = sightings
        self.paired: dict[int, str] = {}
        self.taken: set[str] = set()
        self.holders: dict[str, list[Known]] = defaultdict(list)
        for finding in sorted(known, key=lambda finding: (finding.line, finding.id)):
            for key in finding.keys:
                self.holders[key].append(finding)
        self.misread = {k.message for s in sightings for k in s.by_name if k.is_misread}

    def pair_by(self, name: int, use_code: bool, use_message: bool) -> None:
        groups: dict[tuple[tuple[str, ...], bool, bool], list[int]] = defaultdict(list)
        for index, sighting in enumerate(self.sightings):
            if index in self.paired or name >= len(sighting.by_name):
                continue
            keys = sighting.by_name[name]
            if not use_code:
                groups[(keys.message,), keys.code is not None, keys.is_misread].append(index)
            elif keys.code:
                wanted = (keys.code, keys.message)[: 1 + use_message]
                groups[wanted, False, keys.is_misread].append(index)

        for (needed, only_without_code, is_misread), indexes in sorted(groups.items()):
            fewest = min((self.holders.get(key, []) for key in needed), key=len)
            candidates = [
                finding
                for finding in fewest
                if finding.id not in self.taken
                and finding.keys.issuperset(needed)
                # One message about two different pieces of code is two findings.
                and not (only_without_code and finding.has_code)
                and (not is_misread or self._is_still_misread(finding))
            ]
            if candidates:
                self._pair(indexes, candidates)

    def _is_still_misread(self, finding: Known) -> bool:
        """Whether the finding still has only misread keys.

        If not, those keys no longer match it.
        """
        return self.misread.issuperset(k for k in finding.keys if k.startswith(MESSAGE_KEY))

    def _pair(self, indexes: list[int], candidates: list[Known]) -> None:
        free = {finding.id: finding for finding in candidates}
        rest = []
        for index in sorted(indexes, key=lambda index: self.sightings[index].line):
            if own := free.pop(self.sightings[index].finding_id or "", None):
                self._take(index, own)
            else:
                rest.append(index)
        findings = list(free.values())
        lines = [self.sightings[index].line for index in rest]
        for left, right in _align(lines, [finding.line for finding in findings]):
            self._take(rest[left], findings[right])

    def _take(self, index: int, finding: Known) -> None:
        self.paired[index] = finding.id
        self.taken.add(finding.id)


def _align(left: Sequence[int], right: Sequence[int]) -> list[tuple[int, int]]:
    """Pair two sorted lists of line numbers, keeping their order.

    Each line of the shorter list gets the nearest line of the other that is still available.
    """
    if len(left) > len(right):
        return [(a, b) for b, a in _align(right, left)]
    pairs, low = [], 0
    for index, line in enumerate(left):
        high = len(right) - len(left) + index
        at = bisect_left(right, line, low, high)
        if at > low and line - right[at - 1] <= abs(right[at] - line):
            at -= 1
        pairs.append((index, at))
        low = at + 1
    return pairs
