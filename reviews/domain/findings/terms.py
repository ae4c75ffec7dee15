"""Extract the meaningful words of a review comment, in English or Chinese."""

import re
from itertools import pairwise

from reviews.domain.outcomes.stems import stem

Terms = frozenset[str]

_GRAMMAR = """
a about above actually after all already also although always am an and any anyway are aren as at
be because been before being below both but by can cannot could couldn did didn do does doesn doing
don done each either else even for from get go going got had has have haven having he here how
however i if in instead into is isn it its just let like ll make may maybe me might more most much
must my need needed needs no nope not now of off on once one only or other otherwise our out over
please pretty probably quite rather re really s same see seem seems shall should shouldn since so
some something still such sure t than that the their them then there these they thing things think
this those though to too up us use used using ve very want was wasn way we well were what when where
whether which while who why will with without won would wouldn yeah yep yes yet you your
"""
# With only these, a reply gives its verdict or its thanks, and no reason.
_VERDICTS = """
acceptable ack acknowledged action addressed agree agreed ai applicable apply bad behavior behaviour
believe bot call case catch category change changes closing code comment commit correct current
currently declined deliberate design disagree dismissed expected false feedback fine fix fixed fair
flagging good great guess hi idea ignore ignored incorrect intended intentional intentionally
invalid irrelevant issue keep keeping later leave leaving left lgtm link look looks marking
necessary nice nit noted nothing ok okay pass point positive pr prefer problem purpose reason
relevant required resolved resolving responder review reviewed right routine sense skip skipped
skipping sorry status suggestion thank thanks thread thx time true unnecessary valid wontfix work
works wrong
"""
_VERDICT_WORDS = frozenset(_VERDICTS.split())
_EMPTY_WORDS = frozenset(f"{_GRAMMAR} {_VERDICTS} consider ensure potential".split())
_EMPTY_CHINESE = re.compile(
    "谢谢|多谢|感谢|建议|提醒|好的|收到|误报|没有?问题|没有?必要|不需要|不用|无需|不太行|暂时|暂不|先不|先这样"
    "|修改|不改|处理|故意|有意|预期|设计如此|保持现状|这[里个边样块]|那个|我们|觉得|感觉|应该|可以|因为|所以"
    "|但是|[的了吧啊呢哈嗯是就也我]"
)
NAME = re.compile(r"`([^`]{1,80})`")
_CHINESE = re.compile(r"[\u4e00-\u9fff]+")


def terms_in(text: str) -> Terms:
    """The words that tell one text from another, with names in code kept whole."""
    text = text.casefold()
    words = re.findall(r"[a-z][a-z0-9_]+", NAME.sub(" ", text))
    runs = _CHINESE.findall(_EMPTY_CHINESE.sub(" ", text))
    chinese = ("".join(pair) for run in runs for pair in pairwise(run))
    english = (stem(word) for word in words if word not in _EMPTY_WORDS)
    return frozenset([*NAME.findall(text), *english, *chinese])


def substance_of(text: str) -> int:
    """Estimate the number of meaningful words. Chinese terms overlap, so two count as one."""
    terms = terms_in(text)
    return len(terms) - sum(1 for term in terms if _CHINESE.match(term)) // 2


def verdict_words_in(text: str) -> int:
    """Count words such as "wrong" and "change", which state a verdict but give no reason."""
    return len(_VERDICT_WORDS.intersection(re.findall("[a-z]+", text.lower())))
