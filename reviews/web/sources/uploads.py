"""Files chosen or dropped in a browser."""

from collections import defaultdict
from collections.abc import Sequence

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.domain.findings.uploads import Receipt, SameFile, UploadContext
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.models import Artifact, Repository
from reviews.services.collect.uploads import accept_upload
from reviews.services.repositories import ensure_repository
from reviews.web.access import requires
from reviews.web.actions import actor_of, reporting_errors
from reviews.web.sources.wording import tell_of_correction

# Past this many files, those that went well share one message.
FILES_NAMED = 5


@requires(Role.MAINTAINER)
@require_POST
def upload(request: HttpRequest, repo: str) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    with reporting_errors(request):
        _take(request, source)
    return redirect(source)


@requires(Role.ADMIN)
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    """Handle the first upload, which also creates its repository."""
    with reporting_errors(request):
        source = ensure_repository(request.POST.get("name", ""))
        _take(request, source)
        return redirect(source)
    return redirect("overview")


def _take(request: HttpRequest, source: Repository) -> None:
    if not (files := request.FILES.getlist("files")):
        raise UserError(_("Choose at least one file."))
    context = UploadContext.from_values(request.POST)
    same_file = SameFile.named(request.POST.get("same_file"))
    receipts, refusals = [], defaultdict(list)
    for file in files:
        data, name = file.read(MAX_FILE_BYTES + 1), file.name or ""
        try:
            receipt = accept_upload(source, data, name, context, same_file, actor_of(request))
            if receipt.state in (Artifact.State.FAILED, Artifact.State.SKIPPED):
                raise UserError(receipt.problems[0])
            receipts.append(receipt)
        except UserError as error:
            refusals[str(error)].append(name)
    for cause, names in refusals.items():
        messages.error(request, f"{', '.join(names)}: {cause}")
    if len(receipts) > FILES_NAMED:
        _tell_of_all(request, receipts)
        return
    for receipt in receipts:
        _tell_of_one(request, source, receipt)


def _tell_of_one(request: HttpRequest, source: Repository, receipt: Receipt) -> None:
    if receipt.correction:
        tell_of_correction(request, source, receipt.correction)
        if receipt.problems:
            messages.warning(request, f"{receipt.name}: {receipt.problems[0]}")
        return
    if receipt.state == Artifact.State.PENDING:
        level, said = messages.INFO, [_("stored. Its result is listed under Files."), receipt.note]
    elif receipt.duplicate:
        level, said = messages.INFO, [receipt.note]
    else:
        level = messages.WARNING if receipt.problems or receipt.note else messages.SUCCESS
        said = [_findings_in([receipt]), receipt.note, *map(str, receipt.problems[:1])]
    messages.add_message(request, level, f"{receipt.name}: {' '.join(filter(None, said))}")


def _tell_of_all(request: HttpRequest, receipts: Sequence[Receipt]) -> None:
    waiting = [r for r in receipts if r.state == Artifact.State.PENDING]
    read = [r for r in receipts if not (r in waiting or r.duplicate or r.correction)]
    if read:
        files = _("Files read: %d.") % len(read)
        messages.success(request, f"{files} {_findings_in(read)}")
    for text, some in (
        (_("Files stored, whose results are listed under Files: %d."), waiting),
        (
            _("Files uploaded before, which changed nothing: %d."),
            [r for r in receipts if r.duplicate],
        ),
        (_("Earlier uploads corrected: %d."), [r for r in receipts if r.correction]),
        (
            _("Files uploaded before, and kept as another review: %d."),
            [r for r in receipts if r.same_file_as],
        ),
        (_("Files with problems, listed below: %d."), [r for r in receipts if r.problems]),
    ):
        if some:
            messages.info(request, text % len(some))


def _findings_in(receipts: Sequence[Receipt]) -> str:
    counts = {
        "all": sum(r.findings for r in receipts),
        "new": sum(r.new_findings for r in receipts),
    }
    return _("%(all)d findings, %(new)d of them new.") % counts
