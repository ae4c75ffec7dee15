"""Put any model's cosines on one scale, so that the same thresholds work for all models.

One model gives unrelated texts a cosine of 0.1, and another 0.6. So each model embeds the same few
pairs of remarks. On the scale, 0 is its cosine for unrelated remarks, and 1 is its cosine for a
matching pair.
"""

from collections.abc import Callable, Sequence
from statistics import mean
from typing import Any, NamedTuple

from reviews.domain.errors import UserError

PAIRS = (
    ("This query runs once for every row.", "Fetch the records together instead of in the loop."),
    ("The token ends up in the log.", "Please do not print credentials."),
    ("Can this value be null?", "This crashes when the field is missing, so check it first."),
    ("Add a test for the failing case.", "The error path has no coverage yet."),
    ("The name says nothing about what it holds.", "Could you give this variable a clearer name?"),
    ("Two threads can write this at once.", "There is a race here, so take the lock."),
    ("The file is never closed.", "This handle leaks when an exception is thrown."),
    ("This breaks existing callers.", "We have to keep the public API backward compatible."),
    ("Move these repeated lines into a helper.", "The same logic is duplicated in three places."),
    ("The request has no timeout.", "A slow server would make this call hang forever."),
    ("The manual should mention the new option.", "Please document this setting."),
    ("Pin the version of this dependency.", "An upgrade of the package could break the build."),
    ("The button cannot be reached by keyboard.", "This control is not accessible."),
    ("Store the time in UTC.", "Dates will be wrong in other time zones."),
    ("User input is pasted into the SQL.", "Use bound parameters to prevent injection."),
    ("This text needs translating.", "Do not hard-code English strings in the interface."),
)


class Scale(NamedTuple):
    """A model's mean cosine for unrelated remarks, and for remarks that say the same thing."""

    unrelated: float
    alike: float

    def closeness(self, cosine: Any) -> Any:
        """Rescale a cosine or an array, so that unrelated is 0 and a paraphrase is 1.

        The result can be below 0, and is above 1 for identical texts.
        """
        return (cosine - self.unrelated) / (self.alike - self.unrelated)


def scale_of(embed: Callable[[Sequence[str]], Any]) -> Scale:
    vectors = embed([text for pair in PAIRS for text in pair])
    cosines = (vectors[::2] @ vectors[1::2].T).tolist()
    unrelated = mean(c for n, row in enumerate(cosines) for m, c in enumerate(row) if n != m)
    alike = mean(row[n] for n, row in enumerate(cosines))
    if not alike > unrelated:
        raise UserError("It puts remarks that say the same no nearer than unrelated ones.")
    return Scale(unrelated, alike)
