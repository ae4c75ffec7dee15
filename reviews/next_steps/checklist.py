"""Word the six steps from a first source to a first enforced policy."""

from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from reviews.next_steps.progress import Progress
from reviews.services.policy.readback import BRANCH
from reviews.web.actions import url_for

# With fewer verdicts, rates are too uncertain to tune a policy by.
ENOUGH_VERDICTS = 30


@dataclass(frozen=True)
class Step:
    """One thing to do, with a sentence that says why and a button that leads there."""

    title: str
    is_done: bool = False
    why: str = ""
    button: str = ""
    url: str = ""


def checklist(progress: Progress) -> list[Step]:
    return [
        Step(_("Add a repository"), is_done=True),
        _findings(progress),
        _verdicts(progress),
        _rules(progress),
        _live(progress),
        _enforced(progress),
    ]


def _findings(progress: Progress) -> Step:
    return Step(
        _("Bring in a reviewer's findings"),
        progress.findings.findings > 0,
        _(
            "%(repo)s has no findings by an AI reviewer or a tool yet. Connect it to GitHub, "
            "GitLab or Gitea, or upload a reviewer's report."
        )
        % {"repo": progress.repo.name},
        _("Open the repository"),
        progress.repo.get_absolute_url(),
    )


def _verdicts(progress: Progress) -> Step:
    figures = {"n": progress.findings.decided, "enough": ENOUGH_VERDICTS}
    return Step(
        _("Collect %(enough)s verdicts") % figures,
        progress.findings.decided >= ENOUGH_VERDICTS,
        _(
            "Verdicts show which comments are noise, and you have %(n)s so far. They arrive from "
            "replies and merged code, and you can also give them yourself."
        )
        % figures,
        _("Give verdicts"),
        url_for("triage", progress.repo),
    )


def _rules(progress: Progress) -> Step:
    return Step(
        _("Save a policy with a noise filter"),
        progress.has_rules,
        _(
            "A noise filter holds back the comments that your team does not act on. Start from a "
            "suggested rule, and test it on past findings before you save it."
        ),
        _("See suggestions"),
        url_for("suggestions", progress.repo),
    )


def _live(progress: Progress) -> Step:
    return replace(publishing_step(progress), is_done=progress.is_live)


def publishing_step(progress: Progress) -> Step:
    """Say what is left to do before the newest version is live."""
    title = _("Publish the policy and merge it")
    repo, state = progress.repo, progress.standing.state
    if not repo.source:
        why = _(
            "A policy is published to git, and %(repo)s has no git URL yet. An admin can add one "
            "in the repository's settings."
        )
        url = repo.get_absolute_url()
        return Step(title, False, why % {"repo": repo.name}, _("Open the repository"), url)
    if state == "proposed":
        why = _(
            "The policy is waiting on the branch %(branch)s. Merge that branch, and the policy "
            "will be live after the next sync."
        ) % {"branch": BRANCH}
    elif state == "drifted":
        why = _("The files in the repository no longer match the policy. Publish it again.")
    else:
        why = _("The newest version is saved here, but reviewers see it only once it is published.")
    return Step(title, False, why, _("Go to Publish"), url_for("publish", repo))


def _enforced(progress: Progress) -> Step:
    title = _("Enforce it on every reviewer")
    gap = progress.gap if progress.is_live else None
    if gap is None:
        return Step(title, progress.is_enforced)
    why = _(
        "The live policy matches %(matched)s of the recent findings by %(reviewer)s, but is "
        "enforced on %(enforced)s of them. Publish a rule that this reviewer has a setting "
        "for. On GitHub and GitLab, you can switch on moderation instead."
    ) % {"matched": gap.by_means.total(), "enforced": gap.enforced, "reviewer": gap.reviewer}
    return Step(title, False, why, _("Open the policy editor"), url_for("policy", progress.repo))
