"""Look uploads up."""

from django.db.models import QuerySet

from reviews.domain.errors import UserError
from reviews.models import Artifact


def all_uploads() -> QuerySet[Artifact]:
    uploads = Artifact.objects.filter(origin=Artifact.Origin.UPLOAD)
    return (
        uploads.select_related("repo", "amendment")
        .defer("compressed", "amendment__reach")
        .order_by("-id")
    )


def find_upload(number: int) -> Artifact:
    upload = all_uploads().filter(pk=number).first()
    if upload is None:
        raise UserError(f"There is no upload with the number {number}.")
    return upload
