"""Measure work in lines of Python run, which is the same on a busy machine and a quiet one.

Work inside C is not seen. `backtracking.py` counts that of regular expressions.
"""

import sys


def steps(work, *arguments):
    """How many lines of Python this call runs, in the project and in its libraries."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += event == "line"
        return trace

    # Coverage may be tracing too.
    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        work(*arguments)
    finally:
        sys.settrace(earlier)
    return count


def growth(work, make, size):
    """The steps of `work(make(4 * size))` over those of `work(make(size))`.

    That is about 4 for linear work and about 16 for quadratic work. A first, smaller call is not
    counted, since it also pays for imports.
    """
    work(make(max(1, size // 4)))
    small, large = (steps(work, make(n)) for n in (size, 4 * size))
    return large / small


def assert_linear(work, make, size):
    ratio = growth(work, make, size)
    assert ratio < 6, f"Four times the input took {ratio:.1f} times the steps."
