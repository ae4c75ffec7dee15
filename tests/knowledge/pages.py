"""Use the knowledge pages as a browser does, and read the policy that results."""

import html
import re

from reviews.formats.config import policy_file
from reviews.services.policy import drafts


def loaded(client, url):
    """What a form remembers of the record that it was opened on."""
    found = re.search(r'name="loaded" value="([^"]*)"', client.get(url).text)
    return {"loaded": html.unescape(found[1])} if found else {}


def draft(repo):
    return policy_file.parse(drafts.open_draft(repo)[0])


def save_version(repo):
    return drafts.commit_draft(repo, None, "cy", "")


def post(api, path, **body):
    return api.post(f"/api/v1/{path}", body, "application/json")
