import asyncio
import json
import sys

import pytest
from mcp import Client, StdioServerParameters

from knowledge.queries.guide.compose import as_markdown, guide_for
from knowledge.services import pins
from reviews.web.markup import markdown
from tests.factories import make_repo
from tests.reports import issue, report
from tests.servers import record

pytestmark = pytest.mark.django_db


def sections(repo, folder=""):
    return {section.key: section.items for section in guide_for(repo, folder).sections}


def test_trailers_alone_give_reviewers_hot_files_and_conventions(git, viewer_client):
    for n in range(1, 5):
        files = {"pay/tax.py": str(n), "pay/poetry.lock": str(n), "pay/old.py": str(n)}
        git.commit(f"SHOP-{n} Fix tax\n\nReviewed-by: Bo <bo@example.com>", files)
    git.commit('Revert "Old"\n\nIt broke the tax on invoices.', {"pay/old.py": None})
    git.commit("Web\n\nReviewed-by: Cy <cy@example.com>", {"web/a.js": "1"})
    found = sections(git.sync(), "./pay/")
    assert [item.title for item in found["files"]] == ["pay/tax.py"]
    assert [(i.title, i.facts) for i in found["reviewers"]] == [
        ("Bo", "recent commits reviewed: 4")
    ]
    assert "SHOP-4" in found["conventions"][0].title
    assert found["setbacks"][0].title == 'Revert "Old"'
    for item in *found["files"], *found["reviewers"], *found["conventions"]:
        assert "Fix tax" in viewer_client.get(item.url).text


def test_an_exported_note_keeps_its_markdown():
    pins.add(make_repo(), "pay", "<img src=x> [a](https://wiki.example) `List<T>`\n# Big", "cy")
    html = markdown(as_markdown(guide_for(make_repo()), "https://r.example"))
    assert 'href="https://r.example/guide/notes/' in html
    assert "<code>List&lt;T&gt;</code>" in html
    assert 'href="https://wiki.example"' in html
    assert "<h1>Big" not in html


def test_a_real_mcp_client_gets_answers(cli, tmp_path):
    cli("import", "-", "--repo", "shop", stdin=report(issue()))
    cli("patterns", "starters")
    env = {"OCR_WEB_HOME": str(tmp_path / "cli-home")}
    server = StdioServerParameters(command=sys.executable, args=["-m", "ocr_web", "mcp"], env=env)

    async def talk():
        async with Client(server) as client:

            async def call(name, **arguments):
                return json.loads((await client.call_tool(name, arguments)).content[0].text)

            assert all(
                tool.annotations.read_only_hint for tool in (await client.list_tools()).tools
            )
            [hit] = (await call("search", query="overflow"))["results"]
            assert (await call("finding", id=hit["id"]))["path"] == "cart.py"
            patterns = (await call("guidance", repo="shop", path="cart.py"))["patterns"]
            ids = {pattern["id"] for pattern in patterns}
            assert "n-plus-one-query" in ids
            assert "async-for-each" not in ids
            refused = await client.call_tool("guide", {"repo": "nope"})
            assert refused.is_error
            assert "Known: shop" in refused.content[0].text

    asyncio.run(talk())
    record("mcp")
