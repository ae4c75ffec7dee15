"""The list of commits, and one commit."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from reviews.models import Repository
from reviews.queries.commits import CommitFilter, count_with_review
from reviews.queries.findings import FindingFilter
from reviews.queries.links.tickets import Projects
from reviews.web.listing import PAGE_SIZE, list_context


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    offered = "review_status", "author", "reviewer", "path", "issue", "after", "before"
    commits = CommitFilter(request.GET)
    context = list_context(request, commits, *offered)
    if context["page"].paginator.count:
        context["with_review"] = count_with_review(commits)
    return render(request, "reviews/commits/list.html", context)


@never_cache
@require_safe
def detail(request: HttpRequest, repo: str, sha: str) -> HttpResponse:
    source = get_object_or_404(Repository, name=repo)
    commits = source.commits
    commit = commits.filter(sha=sha).first() or commits.filter(sha__startswith=sha).first()
    sha = commit.sha if commit else sha
    notes = source.notes.filter(sha=sha).order_by("created_at", "id")
    if not commit and not notes:
        raise Http404
    # A squash merge's reviews were of other commits, in its pull request.
    number = commit and commit.pull_request
    about = {"repo": repo, "commit": sha}
    if number and source.findings.filter(pull_request=number).exists():
        about = {"repo": repo, "pull_request": str(number)}
    findings = FindingFilter(about).qs
    listed = list(findings[:PAGE_SIZE])
    context = {
        "all_findings": reverse("findings", query=about),
        "repo": source,
        "sha": sha,
        "commit": commit,
        "notes": notes,
        "tickets": sorted(Projects().keys.within(commit.subject, commit.body)) if commit else [],
        "findings": listed,
        # Searching by commit reads all of the repository's findings, so avoid a second search.
        "finding_count": len(listed) if len(listed) < PAGE_SIZE else findings.count(),
        "findings_request": about.get("pull_request"),
        "runs": source.runs.filter(commit=sha).order_by("-seen_at")[:PAGE_SIZE],
    }
    return render(request, "reviews/commits/detail.html", context)
