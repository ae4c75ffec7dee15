"""List the rules that `suggest` should consider, each with the findings it would hold back.

A set of findings is an integer in which bit n stands for finding n. Thousands of candidates are
compared, and integers are much quicker to intersect and count than sets.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from pathlib import PurePosixPath

from reviews.domain.policy.noise import Facts, Sieve, phrase_text
from reviews.domain.policy.schema import Data, NoiseFilter

MIN_SUPPORT = 6
MAX_PHRASES = 200
PHRASE_CHARS = 300

_CLAUSE = re.compile(r"[a-z][a-z']*(?: [a-z][a-z']*)+|[\u4e00-\u9fff]{4,}")
_GLUE = frozenset(
    re.findall(
        r"\w+", "a an and are as at be but by for if in is it of on or that the this to with"
    )
)
THRESHOLDS: tuple[Data, ...] = (
    {"allow_praise": False},
    *({"min_severity": level} for level in ("medium", "high")),
    *({"min_confidence": n / 10} for n in range(3, 10)),
    *({"max_nits": n} for n in (1, 3, 5)),
    *({"max_comments_per_pr": n} for n in (3, 5, 10, 20)),
    *({"min_line_count": n} for n in (5, 10, 20)),
    *({"max_comment_length": n} for n in (500, 1000, 2000)),
    {"require_actionable": True},
)


@dataclass(frozen=True)
class Candidate:
    """One rule that might be suggested. `held` is the bit set of the findings that it matches."""

    kind: str
    rules: Data
    """Keys of `noise_filter`."""
    held: int
    rivals: int
    """How many rules of its kind were looked at. Among many, some look good by chance."""


def bits(flags: Iterable[object]) -> int:
    """Make a bit set in which bit n is set if the nth flag is true."""
    return int("".join("1" if flag else "0" for flag in flags)[::-1] or "0", 2)


def candidates(findings: Sequence[Facts], older: int, noise: int) -> Iterator[Candidate]:
    """Yield every candidate rule, the simplest first, so that a simple rule wins a tie.

    Only the first `older` findings decide which rules are candidates, which keeps the newer ones as
    an independent check. `noise` is the bit set of the noisy findings.
    """
    yield from _mutes(findings, older)
    for rules in THRESHOLDS:
        held = bits(Sieve(NoiseFilter(**rules)).reasons(findings))
        yield Candidate("threshold", rules, held, len(THRESHOLDS))
    yield from _phrases(findings, older, noise)


@lru_cache(maxsize=4096)
def globs_of(path: str) -> Sequence[str]:
    """The patterns by which a mute could name this file: its top three folders and its suffixes."""
    file = PurePosixPath(path)
    if not re.fullmatch(r"\w[\w./ -]*|\.\w[\w./ -]*", path):
        return []
    folders = ["/".join(file.parts[:depth]) + "/**" for depth in range(1, min(len(file.parts), 4))]
    suffixes = ["".join(file.suffixes[-count:]) for count in (1, 2) if len(file.suffixes) >= count]
    return [*folders, *(f"*{suffix}" for suffix in suffixes)]


def mute_groups(findings: Sequence[Facts]) -> dict[tuple[tuple[str, str], ...], list[int]]:
    """For each mute of one or two fields, the indexes of the findings that it names."""
    groups: dict[tuple[tuple[str, str], ...], list[int]] = defaultdict(list)
    for index, finding in enumerate(findings):
        named = [(name, getattr(finding, name)) for name in ("category", "rule", "reviewer")]
        named = [pair for pair in named if pair[1]]
        named += [("paths", glob) for glob in globs_of(finding.path)]
        for size in 1, 2:
            for key in combinations(named, size):
                if key[0][0] != "paths" or size == 1:
                    groups[key].append(index)
    return groups


def _mutes(findings: Sequence[Facts], older: int) -> Iterator[Candidate]:
    large = {
        key: found
        for key, found in mute_groups(findings).items()
        if len(found) >= MIN_SUPPORT and found[MIN_SUPPORT - 1] < older
    }
    sizes = Counter(map(len, large))
    for key in sorted(large, key=lambda key: (len(key), key[0][0] == "paths", key)):
        mute = {name: [value] if name == "paths" else value for name, value in key}
        held = sum(1 << index for index in large[key])
        yield Candidate("mute", {"mute": [mute]}, held, sizes[len(key)])


def phrases_in(text: str) -> set[str]:
    """The short phrases near the start of a text: 2 or 3 English words, or 4 Chinese characters."""
    found = set()
    for clause in _CLAUSE.findall(text[:PHRASE_CHARS]):
        if not clause.isascii():
            found |= {clause[at : at + 4] for at in range(len(clause) - 3)}
        words = clause.split()
        for size in 2, 3:
            runs = (words[at : at + size] for at in range(len(words) - size + 1))
            found |= {" ".join(run) for run in runs if not {run[0], run[-1]} & _GLUE}
    return found


def _phrases(findings: Sequence[Facts], older: int, noise: int) -> Iterator[Candidate]:
    texts = [phrase_text(finding.message) for finding in findings]
    everywhere: Counter[str] = Counter()
    in_noise: Counter[str] = Counter()
    for index, text in enumerate(texts[:older]):
        everywhere.update(found := phrases_in(text))
        in_noise.update(found if noise >> index & 1 else ())
    common = [phrase for phrase, count in everywhere.items() if count >= MIN_SUPPORT]
    common.sort(key=lambda p: (3 * everywhere[p] - 4 * in_noise[p], len(p.split()), p))
    for phrase in common[:MAX_PHRASES]:
        held = bits(phrase in text for text in texts)
        yield Candidate("phrase", {"deny_phrases": [phrase]}, held, len(common))
