"""What the tokens page tells people to give their agents."""

import html
import json
import re

from django.template.loader import render_to_string


def snippets(request, secret):
    page = render_to_string("accounts/agent_snippets.html", {"secret": secret, "request": request})
    found = re.findall(r'<pre [^>]*id="agent-([\w-]+)">(.*?)</pre>', page, re.DOTALL)
    assert re.findall(r'data-copy="agent-([\w-]+)"', page) == [name for name, _ in found]
    return {name: html.unescape(text) for name, text in found}


def test_commands_hold_the_secret_and_files_that_may_be_committed_do_not(rf, settings):
    settings.PUBLIC_URL = "https://reviews.example.com"
    found = snippets(rf.get("/tokens"), "ocrw_secret")
    cursor, code = json.loads(found["cursor"]), json.loads(found["vscode"])
    for server in cursor["mcpServers"]["ocr-web"], code["servers"]["ocr-web"]:
        assert server["url"] == "https://reviews.example.com/mcp"
    holders = {name for name, text in found.items() if "ocrw_secret" in text}
    assert holders == {"claude", "codex", "cursor-token", "gemini", "header"}
    assert all("--scope user" in found[name] for name in ("claude", "gemini"))


def test_without_a_secret_there_is_a_placeholder(rf):
    found = snippets(rf.get("/tokens"), "")
    assert found["header"] == "Authorization: Bearer YOUR_TOKEN"
    assert found["address"] == "http://testserver/mcp"
