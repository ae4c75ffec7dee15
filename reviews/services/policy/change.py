"""Change one policy without holding the database's write lock while the change is worked out.

Parsing YAML, merging and calling git are slow, so they work on a copy in memory. The result is
written in one short transaction, unless someone else changed the policy meanwhile. The work is then
done again, from what they left.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, TypeVar

from django.db import transaction
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.limits import MAX_NAME_CHARS, MAX_NUMBER
from reviews.formats.config import policy_file
from reviews.models import PolicyVersion, Repository, Tuning
from reviews.queries.policy.drafts import Choices, Draft, draft_over, tuning_of
from reviews.queries.policy.following import next_base
from reviews.queries.policy.layers import Layers, StoredOwn
from reviews.queries.policy.versions import newest, versions_of
from reviews.scoping import current
from reviews.services import audit

T = TypeVar("T")

MAX_NOTE_CHARS = 500
# An attempt fails only when someone else's change succeeds, so retries always make progress.
MAX_ATTEMPTS = 50

_TUNING_FIELDS = [field.attname for field in Tuning._meta.fields if not field.primary_key]


def locked_tuning(repo: Repository | None) -> Tuning:
    """Lock a policy's row, so that changes to it happen one at a time. Needs a transaction."""
    if repo is None:
        current.demand_everything()
    return Tuning.objects.select_for_update().get_or_create(repo=repo)[0]


class PolicyChange:
    """A pending change to one policy: what was read from the database, and what is to be written.

    Edit `tuning` in place and call `add` for new versions. Nothing is stored until `write`.
    """

    def __init__(self, repo: Repository | None) -> None:
        self.repo, self.tuning, self.last = repo, tuning_of(repo), newest(repo)
        self.base = newest(None) if repo else None
        self.added: list[PolicyVersion] = []
        self.on_write: list[Callable[[], object]] = []
        """Further writes, which are made in the same transaction."""
        self._tuning_read = deepcopy(_fields_of(self.tuning))
        self._last_read = self.last and (self.last.pk, self.last.base_id)

    def draft(self, choices: Choices | None = None) -> Draft:
        return draft_over(self.tuning, self.last, self.base, choices)

    def saved_layers(self) -> Layers:
        """The newest version's layers. With no version yet, everything is inherited."""
        if self.last:
            return Layers.of_version(self.last)
        return Layers.of(self.base.text if self.base else policy_file.BLANK, self.base)

    def add(self, layers: Layers, author: str, note: str, source_text: str = "") -> PolicyVersion:
        """Add the next version, exactly as given. It has no ID until the change is written."""
        stated = policy_file.parse(layers.text).version or 0
        number = self.last.number + 1 if self.last else 1
        # Reports name the number in the file, so one that arrives with a higher number keeps it.
        number = max(number, stated) if source_text and stated < MAX_NUMBER // 2 else number
        self.last = PolicyVersion(
            repo=self.repo,
            number=number,
            text=policy_file.stamped(layers.text, number),
            author=author[:MAX_NAME_CHARS],
            note=" ".join(storable(note).split())[:MAX_NOTE_CHARS],
            base=layers.base,
            own=StoredOwn.of(layers.own).model_dump_json() if self.repo else "",
            source_text=source_text,
        )
        self.added.append(self.last)
        return self.last

    def add_over_base(self, layers: Layers, author: str, note: str) -> PolicyVersion:
        """Add a version with these values over the newest base policy, or record why that fails."""
        version = self.add(layers.following(self.base)[0], author, note)
        self.follow(self.base, author)
        return version

    def start_from_base(self, author: str) -> None:
        """Give a repository with no version the base policy as its first."""
        if self.base and not self.last:
            self.add_over_base(self.saved_layers(), author, f"Follow base policy {self.base}")

    def amend(self, version: PolicyVersion, **fields: Any) -> None:
        """Change fields of a version now, and save them when the change is written."""
        for name, value in fields.items():
            setattr(version, name, value)
        self.on_write.append(lambda: version.save(update_fields=list(fields)))

    def follow(self, base: PolicyVersion | None, author: str) -> None:
        """Recompute the policy from this base policy, or record why that is not valid."""
        if not self.repo:
            return
        tuning, last, problem = self.tuning, self.last, ""
        if last and base and last.base_id != base.pk:
            layers, problem = Layers.of_version(last).following(base)
            if layers.text != last.text:
                self.add(layers, author, f"Follow base policy {base}")
            elif not problem:
                self.amend(last, base=base, own=StoredOwn.of(layers.own).model_dump_json())
        if tuning.draft and not problem:
            problem = draft_over(tuning, self.last, base).base_problem
        tuning.base_tried = base
        # The upgrade may have marked a first draft. That stays until somebody edits the draft.
        if problem or last or tuning.draft_state or not tuning.draft:
            tuning.base_problem = problem

    def is_current(self, tuning: Tuning | None = None) -> bool:
        """Whether the database still holds what was read."""
        last = versions_of(self.repo).values_list("pk", "base").first()
        base = versions_of(None).values_list("pk", flat=True).first() if self.repo else None
        now = _fields_of(tuning or tuning_of(self.repo)), last, base
        return now == (self._tuning_read, self._last_read, self.base and self.base.pk)

    def write(self) -> bool:
        """Store the change in one transaction.

        Returns False, and writes nothing, if someone else has changed the policy since it was read.
        """
        if not (self.added or self.on_write) and _fields_of(self.tuning) == self._tuning_read:
            return self.is_current()
        with transaction.atomic():
            if not self.is_current(stored := locked_tuning(self.repo)):
                return False
            for version in self.added:
                version.save()
                audit.log(version.author, "policy.save", f"{version} {version.note}", self.repo)
            self.tuning.pk = stored.pk
            self.tuning.save(force_update=True)
            for write in self.on_write:
                write()
        return True


def _fields_of(tuning: Tuning) -> dict[str, Any]:
    return {name: getattr(tuning, name) for name in _TUNING_FIELDS}


def changing(repo: Repository | None, work: Callable[[PolicyChange], T]) -> T:
    """Run `work` on a policy and store the result, retrying if someone else changed it meanwhile.

    `work` may run more than once, so it must not write to the database. It can add writes to
    `change.on_write`.
    """
    if repo is None:
        current.demand_everything()
    for _attempt in range(MAX_ATTEMPTS):
        change = up_to_date(repo)
        try:
            result = work(change)
        except UserError:
            if change.is_current():
                raise
        else:
            if change.write():
                return result
    raise UserError(_("Others keep changing this policy, so nothing was saved. Try again."))


def up_to_date(repo: Repository | None) -> PolicyChange:
    """Read a policy, after applying any versions of the base policy that it has missed.

    They are applied one by one, so the result does not depend on how long they waited.
    """
    while True:
        change = PolicyChange(repo)
        if not (base := next_base(change.tuning, change.last, change.base)):
            return change
        change.follow(base, base.author)
        change.write()
