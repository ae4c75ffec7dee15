"""The file as a forge reads it, which is with HTML and images allowed."""

import re
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from knowledge.curating.markdown import as_markdown
from knowledge.queries.guide.parts import Area, Guide, Item, Section
from reviews.models import Repository

forge = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"`*_[]()<>!\\#|~-=:&@/. \n\r\ta1", "```", "**", "\n\n", "    ", "<img src=x>", "](//e)"]
PIECES += ["[a]", "[a]: //e", "https://e.example", "<!--", "&lt;", "中"]
hostile = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def written(*items, section="flagged", origin="https://r.example", path=""):
    guide = Guide(Area(Repository(name="shop"), ""), [Section(section, "Asked", list(items))], [])
    return as_markdown(guide, origin, path).partition("## Asked\n\n")[2]


@settings(max_examples=150)
@given(hostile, hostile, hostile, hostile, st.sampled_from(["flagged", "files", "undecided"]))
def test_outside_text_stays_text(title, text, facts, diff, section):
    item = Item(f"{title}x", "/f", facts, text, diff)
    html = forge.render(written(item, Item("Next", ""), section=section))
    assert re.findall('href="([^"]*)"', html) == ["https://r.example/f"]
    assert set(re.findall(r"<(\w+)", html)) <= {"ul", "ol", "li", "p", "a", "strong", "code", "pre"}
    assert re.search(r"<li>\s*(<p>)?(<strong>)?Next", html)
    assert not re.search(r"@[a-z]|://e", re.sub(r"(?s)<code.*?</code>", "", html))


@pytest.mark.parametrize(
    "path",
    ["packages/@acme/ui/a.ts", "pay/__init__.py", "app/[id]/page.tsx", "a_b/c_d.py", "src/**"],
)
def test_a_copied_path_is_the_real_path(path):
    text = written(Item(f"Keep {path} small", "", f"Fixed in {path}.", f"See ({path}), please"))
    assert text.count(path) == unescape(forge.render(text)).count(path) == 3


def test_a_note_keeps_its_markdown_and_cannot_swallow_what_follows():
    note = (
        "# Money\n\n- **Never** floats, see [why](/decisions/1)\n- <img src=x> ![a](//e) `List<T>`"
    )
    html = forge.render(
        written(
            Item("pay", "", text=f"{note}\n\n```py\nx = a<b"), Item("Next", ""), section="notes"
        )
    )
    for part in "<h3>Money", "<strong>Never", "List&lt;T", "x = a&lt;b\n</code>", "<p>Next":
        assert part in html
    assert 'href="https://r.example/decisions/1"' in html and "<img" not in html


@pytest.mark.parametrize("reason", [r"\\<img src=x>", r"\\![a](//e)", r"\<img src=x>"])
def test_a_backslash_in_a_recorded_reply_lets_no_image_through(reason):
    assert "<img" not in forge.render(written(Item("pay", "", text=reason), section="decisions"))


@pytest.mark.parametrize(
    ("origin", "path", "links"),
    [
        ("https://r.example", "", ["https://forge.example/a", "https://r.example/f"]),
        ("https://r.example", "docs/g.md", ["../pay/My%20%28x%29.md#L3", "https://r.example/f"]),
        ("", "pay/g.md", ["My%20%28x%29.md#L3"]),
        ("http://localhost:8000", "g.md", ["pay/My%20%28x%29.md#L3"]),
        ("http://[::1]:8000", "g.md", ["pay/My%20%28x%29.md#L3"]),
    ],
)
def test_links_work_from_where_the_file_is(origin, path, links):
    sources = ["/f", "javascript:alert(1)"]
    item = Item("Rule", "https://forge.example/a", sources=sources, file="pay/My (x).md", line=3)
    html = forge.render(written(item, origin=origin, path=path))
    assert re.findall('href="([^"]*)"', html) == links
