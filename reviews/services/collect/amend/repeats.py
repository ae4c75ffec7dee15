"""Tell a corrected upload from a second review that happens to give the same bytes."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.findings.uploads import SameFile, UploadContext
from reviews.models import Artifact, Repository


def copies_of(repo: Repository, fingerprint: str, name: str) -> QuerySet[Artifact]:
    """The uploads of these bytes, newest first. Those with this name hide any others."""
    read = Artifact.State.IMPORTED, Artifact.State.PENDING
    copies = repo.artifacts.filter(
        fingerprint=fingerprint, origin=Artifact.Origin.UPLOAD, state__in=read
    )
    named = copies.filter(name=name)
    return (named if named.exists() else copies).defer("compressed").order_by("-id")


def upload_meant(
    copies: QuerySet[Artifact], context: UploadContext, same_file: SameFile
) -> Artifact | None:
    """The earlier upload that this one repeats or corrects. None when it stands by itself."""
    if same_file == SameFile.KEEP or copies.filter(**context.model_dump()).exists():
        return None
    if repeated := copies.filter(_stating_all_of(context)).first():
        return repeated
    found = list(copies.filter(_same_review(context)).distinct()[:2])
    if same_file == SameFile.CORRECT and len(found) != 1:
        # A correction was asked for, so any copy will do if it is the only one.
        found = list(copies[:2])
        if len(found) > 1:
            raise UserError(
                _(
                    "This file has been uploaded more than once, so it is unclear which upload to "
                    "correct. Correct the wrong one by itself, or keep this as another review."
                )
            )
    return found[0] if len(found) == 1 else None


def _stating_all_of(context: UploadContext) -> Q:
    """Uploads to which these details add nothing."""
    stated = context.model_dump(exclude_defaults=True, exclude={"commit"})
    return Q(commit__startswith=context.commit, **stated)


def _same_review(context: UploadContext) -> Q:
    """Only another commit or another reviewer makes the same findings a second review.

    A file that carries its run's id is one review, whatever is said about it.
    """
    same_request = Q(pk__isnull=False)
    if context.pull_request:
        same_request = Q(pull_request=None) | Q(pull_request=context.pull_request)
    if context.commit:
        same = Q(commit__startswith=context.commit[:7]) | (Q(commit="") & same_request)
    else:
        # Clean reviews of any two pull requests are alike, so their sameness shows nothing.
        same = same_request | Q(commit="", findings__gt=0)
    if context.reviewer:
        same &= Q(reviewer__in=["", context.reviewer])
    return same | Q(runs__key__gt="")
