"""Work out whose comments moderation folds, and what prevents it.

The back-test uses this to tell which comments count as enforced.
"""

from collections.abc import Callable
from functools import cache

from django.db.models import Q
from django.utils.translation import gettext as _

from reviews.domain.findings.accounts import Roster
from reviews.domain.findings.taxonomy import ReviewerKind
from reviews.domain.findings.threads import Placement
from reviews.domain.policy.noise import bare_reviewer
from reviews.domain.policy.schema import PATH
from reviews.forges.registry import FORGES
from reviews.forges.spec import Ability
from reviews.formats.bots.known import kind_of
from reviews.models import PolicyVersion, Repository, Tuning
from reviews.moderation.models import Mode, ModeratedReviewer, UndoneRule
from reviews.reviewers.roster import current_roster

Reach = Callable[[int, str, str], bool]
"""Says whether moderation folds a comment, given a repository's ID, a reviewer and a placement."""


class Switches:
    """Looks up each reviewer's `Mode`, in one repository or in all that are in scope.

    A mode is stored under the name that the source gives, so it survives renaming the reviewer.
    """

    def __init__(self, repo: Repository | None) -> None:
        rows = ModeratedReviewer.objects.select_related("repo__forge", "repo__moderation")
        self.rows = {(r.repo_id, r.key): r for r in (rows.filter(repo=repo) if repo else rows)}
        self._renamed: dict[str, list[str]] | None = None

    def keys_of(self, reviewer: str) -> list[str]:
        """The keys under which a reviewer's mode may be stored.

        There is one for each login that was renamed to this name. The last is the name itself.
        """
        if self._renamed is None:
            self._renamed = {}
            for account, (name, _kind) in sorted(current_roster().stated.items()):
                own = bare_reviewer(account.rpartition("/")[2])
                self._renamed.setdefault(bare_reviewer(name), []).append(own)
        name = bare_reviewer(reviewer)
        return [*self._renamed.get(name, ()), name] if name else []

    def of(self, repo_id: int, reviewer: str) -> ModeratedReviewer | None:
        keys = self.keys_of(reviewer) if self.rows else ()
        return next((row for key in keys if (row := self.rows.get((repo_id, key)))), None)

    def mode(self, repo_id: int, reviewer: str) -> Mode:
        return Mode(row.mode) if (row := self.of(repo_id, reviewer)) else Mode.OFF


def folding(repo: Repository | None) -> Reach:
    """A function that says whether moderation would fold a reviewer's comment.

    It covers one repository, or all that are in scope. Nothing is folded in a dry run, in a review
    body, on a forge that cannot fold, or while the forge refuses the token. See also
    `undone_rules`.
    """
    switches = Switches(repo)

    @cache
    def folds(repo_id: int, reviewer: str, placement: str) -> bool:
        row = switches.of(repo_id, reviewer)
        if not row or row.mode != Mode.ON or placement != Placement.INLINE:
            return False
        return has_a_way(row.repo) and not row.repo.moderation.is_refused

    return folds


def has_persons_login(roster: Roster, account: str, reviewer: str) -> bool:
    """Whether a bot's finding was posted under a person's login, so that it is never folded."""
    login = account.partition("/")[0]
    is_bot = account in ("", reviewer) or kind_of(login) != ReviewerKind.HUMAN
    return not roster.is_bot(account, roster.is_bot(login, is_bot))


def undone_rules(repo: Repository | None) -> set[tuple[int, str]]:
    """The rules that fold nothing until they are resumed, each with its repository's id."""
    rows = UndoneRule.objects.filter(repo=repo) if repo else UndoneRule.objects.all()
    return set(rows.values_list("repo", "rule"))


def has_a_way(repo: Repository) -> bool:
    """Whether the repository's forge can fold a comment at all."""
    spec = FORGES.get(repo.forge.kind) if repo.forge else None
    return bool(spec and Ability.FOLDING in spec.abilities)


def live_version(repo: Repository, *only: Q) -> PolicyVersion | None:
    """The policy that the default branch was last seen to hold."""
    tuning = Tuning.objects.filter(*only, repo=repo).select_related("live").first()
    return tuning.live if tuning else None


def applied_version(repo: Repository) -> PolicyVersion | None:
    """The live policy that moderation applies.

    It is None while the default branch's file is unreadable, since the broken edit may have been
    meant to remove a rule.
    """
    return live_version(repo, ~Q(problem__startswith=f"{PATH} on {repo.main_branch}:"))


def obstacles(repo: Repository) -> list[str]:
    """Sentences that say why nothing is folded here, even for a reviewer that is on."""
    said = []
    if not repo.forge or repo.forge.kind not in FORGES:
        said.append(_("%(repo)s is not connected to GitHub or GitLab, so nothing can be folded."))
    elif not has_a_way(repo):
        said.append(_("The forge of %(repo)s has no way to fold a comment, so all stay visible."))
    elif repo.acts.exists() and repo.moderation.is_refused:
        said.append(
            _(
                "The forge did not let the token of %(repo)s fold the last comment. "
                "Give it write access to pull requests."
            )
        )
    if not applied_version(repo):
        said.append(
            _("The policy on the default branch of %(repo)s cannot be read, so nothing is folded.")
            if live_version(repo)
            else _(
                "%(repo)s has no policy on its default branch, so nothing is held back. "
                "Publish one, and merge it."
            )
        )
    return [sentence % {"repo": repo.name} for sentence in said]
