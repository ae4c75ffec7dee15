"""Stop words: the words of a question, such as "why do we", that say little about its subject."""

import re

from knowledge.search.analyzer import tokens

FILLER = frozenset(
    tokens(
        "a about an and are as at be been but by can could did do does for from had has have how "
        "i if in into is it its of on or our s should so t than that the their them then there "
        "these they this to us was we were what when where which who why will with would you"
    )
)
"""These match nearly everything, so they are sought only when a query has nothing else."""

WEAK = frozenset(
    tokens(
        "actually after again all already also always another any anything aren ask because "
        "before being both debate decide decision didn discuss doesn don each else even ever "
        "every hasn instead isn just like many may maybe might more most much must need no not "
        "only other over own plus rather really reason review said same shouldn since some "
        "someone something still such suggest sure though too versus very vs want whether while "
        "without yet"
    )
)
"""Some of these are rare enough in reviews to outweigh a subject, so they count for less."""

CHINESE_FILLER = re.compile(
    "(?:为什么|为啥|为何)(?:不用|不能|不要|不|要|会)?|怎么样|怎么|怎样|如何|什么|请问|哪个|哪些|哪里|是否|能否"
    "|是不是|要不要|能不能|可不可以|有没有|会不会|该不该|应该|可以|需要"
    "|我们|你们|他们|咱们|这里|那里|这个|那个|这些|那些|这样|那样|一个|一下"
    "|还是|而不是|就是|但是|因为|所以|如果|或者|以及|关于"
)
CHINESE_GLUE = frozenset("的了吗呢吧啊呀嘛是在和把被就也都还这那我你它")
"""A pair of characters with one of these is seldom a word."""
