"""Count the steps that Python's regular expressions take, which `re` itself cannot tell.

This is a small backtracking matcher that works on `re`'s own parse of a pattern, and tries the
same things in the same order. A step is one attempt at one place, or one character scanned.
"""

from functools import cache
from re import _compiler, _parser
from re import _constants as op

ONE_CHARACTER = op.LITERAL, op.NOT_LITERAL, op.ANY, op.IN
REPEATS = op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT
MOST_STEPS = 200_000


class Runaway(Exception):
    """The match took more than `MOST_STEPS`."""


_compiled = {}


def native(nodes, flags):
    """`re`'s own `match` for a piece of a pattern."""
    if (key := (repr(nodes), flags)) not in _compiled:
        state = _parser.State()
        state.flags = flags
        _compiled[key] = _compiler.compile(_parser.SubPattern(state, list(nodes)), flags).match
    return _compiled[key]


@cache
def parsed(pattern, flags):
    return _parser.parse(pattern, flags)


class Matcher:
    """`limits` may change the least and most counts of each repeat."""

    def __init__(self, pattern, flags=0, limits=lambda least, most: (least, most)):
        tree = parsed(pattern, flags)
        self.limits, self.groups = limits, {}
        self.text, self.steps, self.to_the_end = "", 0, False
        self._start = self._sequence(list(tree), tree.state.flags, self._finish)

    def run(self, text, method):
        """The spans that `match`, `fullmatch`, `search` or `finditer` finds. It sets `steps`."""
        self.text, self.steps, self.to_the_end = text, 0, method == "fullmatch"
        spans, at = [], 0
        while at <= (0 if method.endswith("match") else len(text)):
            end = self._start(at)
            if end is not None:
                spans.append((at, end))
                if method != "finditer":
                    break
            at = max(at + 1, end or 0)
        return spans

    def _finish(self, at):
        return None if self.to_the_end and at < len(self.text) else at

    def _spend(self, steps):
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise Runaway

    # Each of these returns a function from a position to the end of the whole match, or None.
    # `then` is that function for the rest of the pattern.

    def _sequence(self, nodes, flags, then):
        while nodes:
            start = len(nodes)
            while start and _never_backtracks(nodes[start - 1]):
                start -= 1
            if start < len(nodes):
                then, nodes = self._fixed(nodes[start:], flags, then), nodes[:start]
            else:
                then, nodes = self._node(*nodes[-1], flags, then), nodes[:-1]
        return then

    def _fixed(self, nodes, flags, then):
        match = native(nodes, flags)

        def fixed(at):
            self.steps += 1
            found = match(self.text, at)
            return found and then(found.end())

        return fixed

    def _node(self, kind, value, flags, then):
        if kind in REPEATS:
            least, most = self.limits(*value[:2])
            is_simple = len(value[2]) == 1 and value[2][0][0] in ONE_CHARACTER
            build = self._run_of if is_simple else self._loop
            if kind is op.POSSESSIVE_REPEAT:
                return _atomic(build(value[2], least, most, False, flags, _here), then)
            return build(value[2], least, most, kind is op.MIN_REPEAT, flags, then)
        if kind is op.BRANCH:
            options = [self._sequence(list(option), flags, then) for option in value[1]]
            return lambda at: _first(options, at)
        if kind is op.SUBPATTERN:
            return self._group(*value, flags, then)
        if kind is op.ATOMIC_GROUP:
            return _atomic(self._sequence(list(value), flags, _here), then)
        if kind in (op.ASSERT, op.ASSERT_NOT):
            ahead, wanted = self._sequence(list(value[1]), flags, _here), kind is op.ASSERT
            return lambda at: then(at) if (ahead(at) is not None) == wanted else None
        if kind is op.GROUPREF:
            return self._reference(value, then)
        if kind is op.FAILURE:
            return lambda at: None
        raise NotImplementedError(kind)

    def _group(self, number, added, removed, body, flags, then):
        def close(at):
            self.groups[number, "end"] = at
            return then(at)

        inside = self._sequence(list(body), (flags | added) & ~removed, close)

        def group(at):
            self.groups[number, "start"] = at
            return inside(at)

        return group

    def _reference(self, number, then):
        def reference(at):
            said = self.text[self.groups[number, "start"] : self.groups[number, "end"]]
            self._spend(1 + len(said))
            return then(at + len(said)) if self.text.startswith(said, at) else None

        return reference

    def _run_of(self, body, least, most, is_lazy, flags, then):
        match = native([(op.MAX_REPEAT, (0, most, body))], flags)

        def run(at):
            longest = match(self.text, at).end()
            self._spend(1 if is_lazy else 1 + longest - at)
            ends = range(at + least, longest + 1)
            for end in ends if is_lazy else reversed(ends):
                if (found := then(end)) is not None:
                    return found
            return None

        return run

    def _loop(self, body, least, most, is_lazy, flags, then):
        rounds = []

        def again(at, count=0, before=None):
            self._spend(1)

            def more(at):
                rounds.append((count + 1, at))
                found = inside(at)
                rounds.pop()
                return found

            if count < least:
                return more(at)
            if count == most or at == before:
                return then(at)
            return _first((then, more) if is_lazy else (more, then), at)

        def after_a_round(at):
            last = rounds.pop()
            found = again(at, *last)
            rounds.append(last)
            return found

        inside = self._sequence(list(body), flags, after_a_round)
        return again


def _never_backtracks(node):
    kind, value = node
    looks_behind = kind in (op.ASSERT, op.ASSERT_NOT) and value[0] < 0
    return kind in ONE_CHARACTER or kind is op.AT or looks_behind


def _here(at):
    return at


def _atomic(inside, then):
    return lambda at: None if (end := inside(at)) is None else then(end)


def _first(options, at):
    for option in options:
        if (found := option(at)) is not None:
            return found
    return None
