"""Build the manifest from which GitHub creates the App: its URLs and minimal permissions."""

import json
from ipaddress import ip_address
from urllib.parse import urlsplit

READS = "metadata", "contents", "pull_requests", "checks", "actions"
WRITES_TO_PUBLISH = "contents", "pull_requests"
# GitHub lets only those who may write contents resolve a thread.
WRITES_TO_REVIEW = "pull_requests", "checks", "contents"
# Not `check_run`: one push can cause dozens, and each would fetch the whole pull request.
EVENTS = (
    *("pull_request", "pull_request_review", "pull_request_review_comment"),
    *("pull_request_review_thread", "issue_comment"),
    *("push", "workflow_run", "repository"),
)
MAX_NAME_CHARS = 34
_PRIVATE_ENDINGS = ".localhost", ".local", ".internal", ".lan", ".home.arpa"


def manifest(
    organisation: str,
    *,
    home_url: str,
    redirect_url: str,
    setup_url: str,
    webhook_url: str = "",
    may_publish: bool = False,
    may_review: bool = False,
) -> str:
    permissions = dict.fromkeys(READS, "read")
    permissions |= dict.fromkeys(WRITES_TO_PUBLISH if may_publish else (), "write")
    if may_review:
        # The bot reads the issue that a pull request refers to, as context for its review.
        permissions |= dict.fromkeys(WRITES_TO_REVIEW, "write") | {"issues": "read"}
    described = {
        # It must be unique on that GitHub, whose page lets the admin change it.
        "name": f"ocr-web {organisation}"[:MAX_NAME_CHARS].strip(),
        "description": f"{'Reads and writes' if may_review else 'Reads'} code reviews for ocr-web.",
        "url": home_url,
        "redirect_url": redirect_url,
        "setup_url": setup_url,
        "public": False,
        "default_permissions": permissions,
    }
    # GitHub refuses a hook with no URL, even one that is switched off.
    if webhook_url:
        # The conversation can be read without this permission, but its webhook event needs it.
        permissions["issues"] = "read"
        described |= {"hook_attributes": {"url": webhook_url}, "default_events": EVENTS}
    return json.dumps(described)


def form_address(web_url: str, organisation: str) -> str:
    """Where the browser posts the manifest."""
    owner = f"/organizations/{organisation}" if organisation else ""
    return f"{web_url}{owner}/settings/apps/new"


def looks_public(url: str) -> bool:
    """Guess from the host name whether GitHub can reach this URL. A firewall may still block it."""
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_global
    except ValueError:
        return "." in host and not host.endswith(_PRIVATE_ENDINGS)
