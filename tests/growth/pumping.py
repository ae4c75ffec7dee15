"""Look for a text on which a regular expression's steps grow faster than the text.

Only a repeat with no limit can cause that. So for each one, this writes a text that leads up to
it, and repeats either what it takes or a part of the way there.
"""

import string
from re import _constants as op
from typing import NamedTuple

from tests.growth.backtracking import ONE_CHARACTER, REPEATS, Matcher, Runaway, native, parsed

ROUNDS = 12
# A limit above this is too high to keep the work small.
HIGHEST_LIMIT = 1000
_NAMING = op.LITERAL, op.RANGE
_ALPHABET = "a 0A\n中" + string.punctuation + string.ascii_letters + "123456789\t\0"


class Pump(NamedTuple):
    head: str
    repeated: str
    tail: str

    def text(self, times):
        return self.head + self.repeated * times + self.tail


def slow_text(pattern, flags=0, method="finditer"):
    """A `Pump` on which the pattern is worse than linear, or None if none is found."""
    tree = parsed(pattern, flags)
    letters, refused = _letters(tree, tree.state.flags)
    # The slow case is a match that fails at the very end.
    tails = "\0", *(f"{letter}\0" for letter in dict.fromkeys(["\n", *refused]))
    parts = dict.fromkeys(_pumps(tree, tree.state.flags, [], letters))
    pumps = (Pump(head, repeated, tail) for head, repeated in parts for tail in tails)
    matcher = parts and Matcher(pattern, flags, _shortened)
    return next((pump for pump in pumps if _speeds_up(matcher, pump, method)), None)


def _shortened(least, most):
    """With low limits, a short text shows what a long one would."""
    return min(least, 3), most if most > HIGHEST_LIMIT else min(most, 4)


def _speeds_up(matcher, pump, method):
    """Linear work adds the same number of steps for each further stretch of text."""
    counts = []
    for stretches in 1, 2, 3:
        try:
            matcher.run(pump.text(stretches * ROUNDS), method)
        except Runaway:
            return True
        counts.append(matcher.steps)
    return counts[2] - 2 * counts[1] + counts[0] > ROUNDS**2 / 4


def _pumps(nodes, flags, way, letters):
    """`way` is a text that leads to these nodes, cut where another repeat may take it over."""
    way = [*way] or [""]
    for kind, value in nodes:
        if kind in REPEATS and value[1] > HIGHEST_LIMIT:
            for taken in _samples(value[2], flags, letters):
                for cut in range(len(way) + 1):
                    head, rest = "".join(way[:cut]), "".join(way[cut:])
                    yield from ((head, again) for again in (rest + taken, rest) if again)
        for inside, its_flags in _children(kind, value, flags):
            yield from _pumps(inside, its_flags, way, letters)
        sample = _samples([(kind, value)], flags, letters)[0]
        if kind in REPEATS and value[1] > HIGHEST_LIMIT:
            way += [sample, ""][not sample :]
        else:
            way[-1] += sample


def _children(kind, value, flags):
    if kind is op.SUBPATTERN:
        return [(value[3], (flags | value[1]) & ~value[2])]
    if kind is op.BRANCH:
        return [(option, flags) for option in value[1]]
    if kind in REPEATS or kind in (op.ASSERT, op.ASSERT_NOT):
        return [(value[-1], flags)]
    return [(value, flags)] if kind is op.ATOMIC_GROUP else []


def _samples(nodes, flags, letters):
    """Short texts that the nodes take: a plain one, and then one for each choice in them."""
    choices = []
    for kind, value in nodes:
        if kind is op.LITERAL:
            choices.append([chr(value)])
        elif kind in ONE_CHARACTER:
            choices.append(list(filter(native([(kind, value)], flags), letters)) or [""])
        elif kind not in (op.ASSERT, op.ASSERT_NOT):
            inner = [
                t for child in _children(kind, value, flags) for t in _samples(*child, letters)
            ]
            if kind in REPEATS:
                least = _shortened(*value[:2])[0]
                inner = [inner[0] * least, *(text * max(1, least) for text in inner)]
            choices.append(inner or [""])
    plain = [options[0] for options in choices]
    varied = (
        "".join([*plain[:at], option, *plain[at + 1 :]])
        for at, options in enumerate(choices)
        for option in options[1:]
    )
    return list(dict.fromkeys(["".join(plain), *varied]))


def _letters(tree, flags):
    """One character of each kind that the pattern tells apart, and one that each `[^…]` refuses."""
    tests, named, negated = {}, [], []

    def collect(nodes, flags):
        for kind, value in nodes:
            if kind in ONE_CHARACTER and not (kind is op.LITERAL and chr(value).isalnum()):
                tests[native([(kind, value)], flags)] = None
            if kind is op.NOT_LITERAL or (kind is op.IN and value[0][0] is op.NEGATE):
                negated.append(native([(kind, value)], flags))
            if kind is op.IN:
                named.extend(chr(v if k is op.LITERAL else v[0]) for k, v in value if k in _NAMING)
            for child in _children(kind, value, flags):
                collect(*child)

    collect(tree, flags)
    kinds = {}
    for letter in (*_ALPHABET, *named):
        kinds.setdefault(tuple(bool(test(letter)) for test in tests), letter)
    letters = list(kinds.values())
    return letters, [
        next((c for c in letters if c != "\n" and not test(c)), "") for test in negated
    ]
