"""The editor's import of other tools' files, and the account of it that the editor shows once."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from reviews.domain.access import Role
from reviews.domain.errors import UserError
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.formats.config import other_settings, policy_file
from reviews.formats.source_file import decode
from reviews.formats.targets.registry import TARGETS
from reviews.formats.team_files.importing import FileReport
from reviews.models import Repository
from reviews.queries.policy.team_files import paths_by_text
from reviews.services.policy import drafts
from reviews.web.access import requires
from reviews.web.actions import actor_of, reporting_errors, scoped_repository, url_for


def _key(repo: Repository | None) -> str:
    return f"imported-{repo.pk if repo else 0}"


def last_import(request: HttpRequest, repo: Repository | None) -> list[dict[str, Any]]:
    return list(request.session.pop(_key(repo), []))


def account_of(file: FileReport) -> dict[str, Any]:
    left = file.left_by_reason
    return file.as_json() | {
        "label": TARGETS[file.target].LABEL if file.target else "",
        "left": [*left.items()],
        "left_count": sum(len(sources) or 1 for sources in left.values()),
    }


@requires(Role.MAINTAINER)
@require_POST
def import_settings(request: HttpRequest) -> HttpResponse:
    repo = scoped_repository(request)
    with reporting_errors(request):
        if not (uploads := request.FILES.getlist("file")):
            raise UserError(_("Choose a file to import."))
        files = ((file.name or "", decode(file.read(MAX_FILE_BYTES + 1))) for file in uploads)
        given = other_settings.read_all(files, paths_by_text(repo))
        before = drafts.open_draft(repo)[0]
        drafts.add_to_draft(repo, given.onto, actor_of(request))
        request.session[_key(repo)] = [*map(account_of, given.imported.files)]
        if drafts.open_draft(repo)[0] != before:
            messages.success(request, _("Added to the draft."))
            for replaced in given.imported.replaced_in(policy_file.data_of(before)):
                said = _("In the policy, %(setting)s was %(was)s, and is now %(now)s.")
                messages.warning(request, said % replaced._asdict())
        elif given.parts or given.imported.said:
            messages.info(request, _("The policy has all of this already."))
        else:
            messages.info(request, _("Nothing was added to the draft."))
    return redirect(url_for("policy", repo))
