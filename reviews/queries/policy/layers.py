"""A repository's policy as two layers: the base policy, and its own values on top."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel

from reviews.domain.policy.merge import Clash, join, keep_ours, layered
from reviews.domain.policy.order import Order
from reviews.domain.policy.own import Own
from reviews.domain.policy.places import Place, Values, values_of
from reviews.formats.config import policy_file
from reviews.formats.config.policy_file import values_in, with_values
from reviews.formats.config.yaml_text import BadYaml
from reviews.gateways.git.writing import merge_texts
from reviews.models import PolicyVersion


class StoredOwn(BaseModel):
    """`Own` in a form that can be stored as JSON."""

    values: list[tuple[Place, Any]]
    orders: list[tuple[Place, Order]]

    @classmethod
    def of(cls, own: Own) -> Self:
        return cls(values=list(own.values.items()), orders=list(own.orders.items()))

    def read(self) -> Own:
        return Own(dict(self.values), dict(self.orders))


def values_of_base(base: PolicyVersion | None) -> Values:
    return values_in(base.text if base else "")


@dataclass(frozen=True)
class Layers:
    """A version of the base policy, a repository's own values, and the YAML that they give."""

    base: PolicyVersion | None
    own: Own
    text: str
    """The effective policy, computed from both layers, with people's comments and layout."""

    @classmethod
    def of(cls, text: str, base: PolicyVersion | None, earlier: Own | None = None) -> Self:
        """Split a whole policy into layers. Its own values are those that differ from the base
        policy.
        """
        return cls(base, Own.of(values_of_base(base), values_in(text), earlier), text)

    @classmethod
    def of_version(cls, version: PolicyVersion) -> Self:
        if not version.own:
            return cls.of(version.text, version.base)
        return cls(version.base, StoredOwn.model_validate_json(version.own).read(), version.text)

    def edited(self, text: str) -> "Layers":
        return self if text == self.text else Layers.of(text, self.base, self.own)

    def reset(self, place: Place) -> "Layers":
        return self._computed(self.base, self.own.without(place))

    def on(self, base: PolicyVersion | None) -> "Layers":
        """Apply the same own values to another base policy. The result may be invalid."""
        if base == self.base:
            return self
        if base and not self.base:
            return self._on_first(base)
        return self._computed(base, self.own.keeping_records(self.values, values_of_base(base)))

    def _on_first(self, base: PolicyVersion) -> "Layers":
        """Move onto the first base policy.

        The editor's starter values were nobody's choice, so those that the base policy also has
        become inherited.
        """
        values = values_of(layered(*map(policy_file.data_of, (base.text, self.text))))
        usual = values_in(policy_file.STARTER).items()
        chosen = Own({p: value for p, value in self.own.values.items() if (p, value) not in usual})
        return Layers.of(with_values(self.text, values), base, chosen)

    def _computed(self, base: PolicyVersion | None, own: Own) -> "Layers":
        return Layers.of(with_values(self.text, own.over(values_of_base(base))), base, own)

    def following(self, base: PolicyVersion | None) -> tuple["Layers", str]:
        """Move onto this base policy if the result is valid.

        Returns the new layers and "", or the unchanged layers and the reason.
        """
        try:
            policy_file.parse((moved := self.on(base)).text)
        except BadYaml as error:
            return self, (
                f"It cannot follow {base} of the base policy, because with its own values the "
                f"policy would not be valid: {error.cause}."
            )
        return moved, ""

    @property
    def values(self) -> Values:
        return values_in(self.text)

    def is_like(self, other: "Layers") -> bool:
        """Whether two policies are the same apart from their version numbers."""
        one, two = (policy_file.with_version_line(side.text, "") for side in (self, other))
        return (self.base, self.own, one) == (other.base, other.own, two)


def join_layers(
    ancestor: Layers,
    ours: Layers,
    theirs: Layers,
    ours_wins: Callable[[Clash], bool] = keep_ours,
    disputed: Collection[Place] = (),
) -> tuple[Layers, list[Clash]]:
    """Merge two sides' changes to the own values. Changes to the base policy are not conflicts.

    The result uses the newest of the three base policies with which it is valid, if there is one.
    """
    bases = {side.base for side in (ancestor, ours, theirs)}
    attempts = []
    for base in sorted(bases, key=lambda version: -version.number if version else 0):
        before, mine, other = (side.on(base) for side in (ancestor, ours, theirs))
        text, clashes = join_texts(before.text, mine.text, other.text, ours_wins, disputed)
        attempts.append((Layers.of(text, base, mine.own.joined(before.own, other.own)), clashes))
        if not policy_file.fault_of(text):
            return attempts[-1]
    return attempts[0]


def join_texts(
    ancestor: str,
    ours: str,
    theirs: str,
    ours_wins: Callable[[Clash], bool] = keep_ours,
    disputed: Collection[Place] = (),
) -> tuple[str, list[Clash]]:
    """Merge two edits of a policy's YAML.

    Values are merged by their places. Git's line merge is used only for the comments and the
    layout.
    """
    if ancestor in (ours, theirs) and not disputed:
        return theirs if ours == ancestor else ours, []
    sides = ancestor, ours, theirs
    before, mine, other = map(values_in, sides)
    values, clashes = join(before, mine, other, ours_wins, disputed)
    lines = (policy_file.with_version_line(side, theirs).encode() for side in sides)
    text = (merge_texts(*lines) or b"").decode()
    if policy_file.fault_of(text):
        text = policy_file.with_new_comments(theirs, ours, ancestor)
    return with_values(text, values), clashes
