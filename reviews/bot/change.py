"""Get a pull request's change from git, and the policy from its base branch."""

from dataclasses import dataclass
from pathlib import Path

# In Python 3.11, functools.cached_property shares one lock among all instances, so one slow fetch
# would block every other.
from django.utils.functional import cached_property

from reviews.bot.forge import connection_of
from reviews.domain.errors import UserError
from reviews.domain.policy.schema import PATH, Policy
from reviews.domain.review.change import ChangedFile
from reviews.forges.posting import LiveRequest
from reviews.forges.registry import FORGES
from reviews.formats import unified_diff
from reviews.formats.config import policy_file
from reviews.gateways.git import changes, graph, objects
from reviews.gateways.git import clone as git
from reviews.gateways.git.process import GitError
from reviews.models import Repository
from reviews.queries.clones import clone_path, existing_clone
from reviews.services.clones import fetch_lock, remote_of
from reviews.services.policy.readback import text_in

# Every forge shows this many lines around a change, and accepts comments only on those lines.
CONTEXT_LINES = 3


@dataclass
class Change:
    """One pull request's diff and policy, read from the repository's clone.

    Nothing is fetched until `clone`, `files` or `policy` is first used.
    """

    repo: Repository
    live: LiveRequest

    @cached_property
    def clone(self) -> Path:
        if not self.repo.source:
            raise GitError("The repository has no git source. Give it one in its settings.")
        clone = clone_path(self.repo)
        with fetch_lock(self.repo):
            try:
                self._fetch(clone)
            except GitError as error:
                if not git.repair(clone, str(error)):
                    raise
                self._fetch(clone)
        return clone

    @cached_property
    def files(self) -> dict[str, ChangedFile]:
        if not (start := graph.merge_base(self.clone, self._ref("base"), self.live.head)):
            raise GitError("The pull request shares no history with its base branch.")
        diff = changes.diff(self.clone, CONTEXT_LINES, start, self.live.head)
        return {file.path: file for file in unified_diff.read(diff)}

    def policy(self) -> Policy | None:
        """The base branch's policy, or None if it has none.

        It is never read from the pull request, which could otherwise choose its own rules.
        """
        name = f"{self._ref('base')}:{PATH}"
        if not (blob := objects.look_up(self.clone, [name], "blob").get(name)):
            return None
        try:
            return policy_file.parse(text_in(self.clone, blob))
        except UserError as error:
            raise UserError(f"{PATH} on {self.live.base_branch} cannot be used: {error}") from error

    def _ref(self, side: str) -> str:
        return f"refs/ocr-web/{self.live.number}/{side}"

    def _fetch(self, clone: Path) -> None:
        remote, live = remote_of(self.repo), self.live
        if not existing_clone(self.repo):
            git.update(clone, remote)
        prefix = FORGES[connection_of(self.repo).kind].request_refs
        base = f"+{git.HEADS}{live.base_branch}:{self._ref('base')}"
        try:
            git.fetch(clone, remote, [base, f"+{prefix}{live.number}/head:{self._ref('head')}"])
            if git.refs(clone, self._ref("head")).get(self._ref("head")) == live.head:
                return
        except GitError as error:
            if "couldn't find remote ref" not in str(error):
                raise
        # A forge moves that ref a moment after the push, and a mirror may not have it at all.
        git.fetch(clone, remote, [base, f"+{live.head}:{self._ref('head')}"])
