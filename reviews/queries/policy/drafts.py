"""Read a policy's draft.

Versions and base policies may have been saved since the draft was last edited. `draft_of` merges
them into the stored draft each time that it is read.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from django.db.models import OuterRef, QuerySet, Subquery
from pydantic import BaseModel

from reviews.domain.errors import UserError
from reviews.domain.policy.merge import Addition, Clash, layered
from reviews.domain.policy.places import Place
from reviews.formats.config import other_settings, policy_file, yaml_text
from reviews.gateways.git import objects
from reviews.models import PolicyVersion, Repository, Tuning
from reviews.queries.clones import existing_clone
from reviews.queries.policy.layers import Layers, StoredOwn, join_layers
from reviews.queries.policy.versions import versions_of

Choices = Mapping[str, bool]
"""For the ID of each conflict that a person has resolved, whether our side is kept."""

_EDITS = 2**31


class Revision(NamedTuple):
    """Identifies one state of a draft, so that a save can tell whether its page was out of date.

    It changes with each edit, each new version and each change to the base policy. Forms send it as
    one integer, `number`, which `named` unpacks.
    """

    edits: int
    next_version: int
    """One more than the highest version ID, here or in the base policy. 0 means "now"."""

    @classmethod
    def named(cls, number: int) -> Self:
        return cls(number % _EDITS, number // _EDITS)

    @property
    def number(self) -> int:
        return self.edits + self.next_version * _EDITS


class Unfinished(NamedTuple):
    """YAML that is not valid yet. It is kept as typed, and joins the draft once it is repaired."""

    text: str
    typed_over: str


class StoredLayers(BaseModel):
    """`Layers` in a form that can be stored as JSON."""

    base: int | None
    own: StoredOwn
    text: str

    @classmethod
    def of(cls, layers: Layers) -> Self:
        base = layers.base.pk if layers.base else None
        return cls(base=base, own=StoredOwn.of(layers.own), text=layers.text)

    def read(self) -> Layers:
        base = versions_of(None).filter(pk=self.base).first() if self.base else None
        return Layers(base, self.own.read(), self.text)


class StoredDraft(BaseModel):
    """The JSON that `Tuning.draft_state` holds."""

    start: StoredLayers
    """The saved policy at the time."""
    edited: StoredLayers
    unfinished: Unfinished | None = None
    disputed: list[Place] = []
    """Where a version changed what the draft had changed, and nobody has chosen yet."""


@dataclass(frozen=True)
class Draft:
    """A draft as the editor shows it. If nobody has edited one, this is the saved policy."""

    layers: Layers
    saved: Layers
    """The newest version, or what the first one starts from."""
    last: PolicyVersion | None
    base: PolicyVersion | None
    revision: Revision
    base_problem: str = ""
    unfinished: Unfinished | None = None
    clashes: list[Clash] = field(default_factory=list)
    """Conflicts between the draft ("ours") and the newest version. `text` has our values."""

    @property
    def text(self) -> str:
        return self.unfinished.text if self.unfinished else self.layers.text

    @property
    def valid_text(self) -> str:
        """The last valid text. An edit of `text` is compared with this to see what changed."""
        return self.unfinished.typed_over if self.unfinished else self.layers.text

    @property
    def has_edits(self) -> bool:
        return bool(self.unfinished) or not self.layers.is_like(self.saved.following(self.base)[0])

    @property
    def is_saved(self) -> bool:
        """Whether the newest version is this very policy."""
        return bool(self.last) and not self.unfinished and self.layers.is_like(self.saved)

    def stored(self) -> StoredDraft:
        return StoredDraft(
            start=StoredLayers.of(self.saved),
            edited=StoredLayers.of(self.layers),
            unfinished=self.unfinished,
            disputed=[clash.place for clash in self.clashes],
        )


def tuning_of(repo: Repository | None) -> Tuning:
    """The row with a policy's draft and publishing state, or a new unsaved row."""
    return Tuning.objects.filter(repo=repo).first() or Tuning(repo=repo)


def drafting(key: str, ids: Collection[str]) -> list[Repository | None]:
    """The repositories whose draft may set one of these entries itself. None is the base policy.

    No YAML is parsed, so it is cheap to skip the many drafts that only inherit an entry.
    """
    newest_own = PolicyVersion.objects.filter(repo=OuterRef("repo")).values("own")[:1]
    rows = Tuning.objects.exclude(draft="").annotate(own=Subquery(newest_own)).order_by("pk")
    records, found = {(key, id) for id in ids}, []
    for tuning in rows.select_related("repo").iterator(chunk_size=50):
        if tuning.repo and tuning.draft_state and tuning.own != "":
            owns = [StoredDraft.model_validate_json(tuning.draft_state).edited.own]
            owns += [StoredOwn.model_validate_json(tuning.own)] if tuning.own else []
            if not any(place[:2] in records for own in owns for place, _ in own.values):
                continue
        found.append(tuning.repo)
    return found


def not_following(repo: Repository | None) -> QuerySet[Tuning]:
    """The rows of repositories that cannot follow the base policy: this one, or all for None."""
    behind = Tuning.objects.exclude(base_problem="").select_related("repo").order_by("repo__name")
    return behind.filter(repo=repo) if repo else behind


def draft_of(tuning: Tuning, choices: Choices | None = None, next_version: int = 0) -> Draft:
    """The current draft. To see an earlier revision, pass its `next_version`.

    That version and all later ones are then left out.
    """
    repo = tuning.repo
    before = {"pk__lt": next_version} if next_version else {}
    last = versions_of(repo).filter(**before).first()
    base = versions_of(None).filter(**before).first() if repo else None
    return draft_over(tuning, last, base, choices)


def draft_over(
    tuning: Tuning,
    last: PolicyVersion | None,
    base: PolicyVersion | None,
    choices: Choices | None = None,
) -> Draft:
    """Merge the stored draft with the newest version and the newest base policy."""
    repo, chosen = tuning.repo, choices or {}
    layers = saved = Layers.of_version(last) if last else _first_layers(repo, base)
    stored, unfinished = stored_draft(tuning), None
    clashes: list[Clash] = []
    if stored:
        start, edited, unfinished = stored.start.read(), stored.edited.read(), stored.unfinished
        layers = edited
        if start != saved or stored.disputed:
            layers, clashes = join_layers(
                start, edited, saved, lambda clash: chosen.get(clash.id, True), stored.disputed
            )
        if not unfinished and policy_file.fault_of(layers.text):
            # Each side is valid, but together they are not. A person has to repair that.
            layers, unfinished = saved, Unfinished(layers.text, saved.text)
    layers, problem = layers.following(base)
    newest_id = max((version.pk or 0 for version in (last, base) if version), default=0)
    revision = Revision(tuning.revision, 1 + newest_id)
    undecided = [clash for clash in clashes if clash.id not in chosen]
    return Draft(layers, saved, last, base, revision, problem, unfinished, undecided)


def stored_draft(tuning: Tuning) -> StoredDraft | None:
    if not tuning.draft:
        return None
    if tuning.draft_state:
        return StoredDraft.model_validate_json(tuning.draft_state)
    base, parent = tuning.draft_base, tuning.draft_parent
    start = Layers.of(parent.text, base) if parent else _first_layers(tuning.repo, base)
    if policy_file.fault_of(tuning.draft):
        edited, unfinished = start, Unfinished(tuning.draft, start.text)
    else:
        edited, unfinished = start.edited(tuning.draft), None
    return StoredDraft(
        start=StoredLayers.of(start), edited=StoredLayers.of(edited), unfinished=unfinished
    )


def _first_layers(repo: Repository | None, base: PolicyVersion | None) -> Layers:
    if base:
        return Layers.of(base.text, base)
    if repo and (clone := existing_clone(repo)):
        name = f"{repo.cursors.get('default_tip')}:.hermesignore"
        with suppress(UserError):
            for text in objects.texts(clone, [name]).values():
                part = other_settings.read(text, ".hermesignore")
                return Layers.of(with_part(policy_file.STARTER, part), None)
    return Layers.of(policy_file.STARTER, None)


def with_part(text: str, part: Addition) -> str:
    """Add settings to a policy's text. Raises `UserError` if the text or the result is invalid."""
    policy_file.parse(text)
    data = policy_file.data_of(text)
    added = part(data) if callable(part) else part
    if len(text := policy_file.with_data(text, layered(data, added))) > yaml_text.MAX_CHARS:
        most = yaml_text.MAX_CHARS // 1024
        raise UserError(f"Nothing was added, because a policy has at most {most} KiB.")
    policy_file.parse(text)
    return text
