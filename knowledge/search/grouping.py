"""Extract the words by which comments are compared, and find likely pairs without trying all.

`knowledge.similarity` is built on these. `group` and `is_akin` are an older, looser measure by
shared words alone. They are kept for compatibility, and as the benchmark's baseline.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from itertools import chain
from math import log, sqrt

from knowledge.search.analyzer import CJK, tokens
from knowledge.search.parser import FILLER

READ_CHARS = 400
KEY_WORDS = 8
GROUPS_PER_WORD = 20
COMPARED = 6
MIN_COSINE = 0.3
MIN_SHARED = 3

_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|https?://\S+|@[\w-]+", re.DOTALL)
# Words that any review comment may use, whatever it is about.
_MANNER = FILLER | frozenset(
    tokens(
        "also any better code consider currently e ensure g good here instead issue just like "
        "line lines make may maybe might more need no not one only other please potential "
        "recommend seems some suggest suggestion sure think use using want"
    )
)
_CHINESE_GLUE = frozenset("的了是在这那个里吗吧呢啊我你下一不也就都和可以应该要有没么会为把被还")


def features(text: str) -> list[str]:
    """List a text's meaningful words, each once. Chinese is split into pairs of characters."""
    found, before = [], ""
    for token in tokens(_NOT_PROSE.sub(" ", text[: 10 * READ_CHARS])[:READ_CHARS]):
        is_chinese = bool(CJK.match(token))
        if not is_chinese and len(token) > 1 and token not in _MANNER and not token.isdigit():
            found.append(token)
        elif is_chinese and before and token not in _CHINESE_GLUE:
            found.append(f"{before} {token}")
        before = token if is_chinese and token not in _CHINESE_GLUE else ""
    return list(dict.fromkeys(found))


def is_akin(one: Sequence[str], other: Sequence[str]) -> bool:
    shared = len(set(one) & set(other))
    return shared >= max(min(MIN_SHARED, len(one)), 0.3 * sqrt(len(one) * len(other)))


def rarest(worded: Sequence[Sequence[str]]) -> list[list[str]]:
    """Pick each text's rarest words, among those that at least one other text has."""
    counts = Counter(word for words in worded for word in words)
    return [
        sorted((word for word in words if counts[word] > 1), key=counts.__getitem__)[:KEY_WORDS]
        for words in worded
    ]


class Recent:
    """Remembers the latest texts with each word, so that a new text is compared with only a few."""

    def __init__(self) -> None:
        self._with: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=GROUPS_PER_WORD))

    def add(self, number: int, words: Sequence[str]) -> None:
        for word in words:
            self._with[word].append(number)

    def sharing(self, words: Sequence[str]) -> list[int]:
        counts = Counter(chain.from_iterable(self._with[word] for word in words))
        return [number for number, _ in counts.most_common(COMPARED)]


def group(texts: Sequence[str]) -> list[list[int]]:
    """Group similar texts, and return each group's indexes.

    Each text joins the group whose first member is nearest by TF-IDF.
    """
    worded = [features(text) for text in texts]
    counts = Counter(word for words in worded for word in words)
    # A word that occurs once, such as a name, cannot join texts and must not drive them apart.
    weights = {word: log(2 + len(texts) / max(count, 3)) for word, count in counts.items()}
    groups: list[list[int]] = []
    leaders: list[dict[str, float]] = []
    recent = Recent()
    for index, (words, keys) in enumerate(zip(worded, rarest(worded), strict=True)):
        length = sqrt(sum(weights[word] ** 2 for word in words))
        vector = {word: weights[word] / length for word in words}
        scored = ((_cosine(vector, leaders[n]), n) for n in recent.sharing(keys))
        score, best = max(scored, default=(0, 0))
        if score >= MIN_COSINE:
            groups[best].append(index)
            continue
        recent.add(len(groups), keys)
        groups.append([index])
        leaders.append(vector)
    return groups


def _cosine(one: dict[str, float], other: dict[str, float]) -> float:
    shared = one.keys() & other.keys()
    if len(shared) < min(MIN_SHARED, max(len(one), len(other), 2)):
        return 0
    return sum(one[word] * other[word] for word in sorted(shared))
