"""Tell a corrected upload from a second review that happens to give the same bytes."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from reviews.domain.errors import UserError
from reviews.domain.findings.uploads import SameFile, UploadContext
from reviews.models import Artifact, Repository


def copies_of(repo: Repository, fingerprint: str, name: str) -> QuerySet[Artifact]:
    """Select the uploads of these bytes, newest first. If any has this name, select only those."""
    read = Artifact.State.IMPORTED, Artifact.State.PENDING
    copies = repo.artifacts.filter(
        fingerprint=fingerprint, origin=Artifact.Origin.UPLOAD, state__in=read
    )
    named = copies.filter(name=name)
    return (named if named.exists() else copies).defer("compressed").order_by("-id")


def upload_meant(
    copies: QuerySet[Artifact], context: UploadContext, same_file: SameFile
) -> Artifact | None:
    """Find the earlier upload that this one repeats or corrects.

    None if it is a separate review.
    """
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
    """Select the uploads that already have all of these details."""
    stated = context.model_dump(exclude_defaults=True, exclude={"commit"})
    return Q(commit__startswith=context.commit, **stated)


def _same_review(context: UploadContext) -> Q:
    """Select the uploads that are the same review, and not of another commit or reviewer.

    A file that has its run's ID is always one review, whatever details it is uploaded with.
    """
    same_request = Q(pk__isnull=False)
    if context.pull_request:
        same_request = Q(pull_request=None) | Q(pull_request=context.pull_request)
    if context.commit:
        same = Q(commit__startswith=context.commit[:7]) | (Q(commit="") & same_request)
    else:
        # Reports with no findings are identical for any two pull requests, so they prove nothing.
        same = same_request | Q(commit="", findings__gt=0)
    if context.reviewer:
        same &= Q(reviewer__in=["", context.reviewer])
    return same | Q(runs__key__gt="")
