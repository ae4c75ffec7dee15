"""Only an ignore file's lines become `ignore_files`."""

import pytest

from reviews.domain.errors import UserError
from reviews.formats.config import other_settings

TOML, MARKDOWN = "[pr_reviewer]\nnum_max_findings = 3\n", "# Rules\n\n- Check the tenant\n"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".pr_agent.toml", TOML, r"\.pr_agent\.toml is a TOML file"),
        (".cursor/BUGBOT.md", MARKDOWN, r"BUGBOT\.md is Markdown"),
        ("REVIEW.MD", "# Rules\nsecurity\n", "is Markdown"),
        ("rules.txt", MARKDOWN, "This is not a policy"),
        ("settings", TOML, "not valid YAML|This is not a policy"),
        ("rule.json", '{"exclude":["dist/**"]}', "This is not a policy"),
        (".hermesignore", "# Nothing yet\n", "has no settings"),
    ],
)
def test_another_kind_of_file_is_refused_with_the_cause(name, text, cause):
    with pytest.raises(UserError, match=cause):
        other_settings.read(text, name)


@pytest.mark.parametrize("name", [".hermesignore", "hermesignore.txt", ".hermesignore (1)"])
def test_an_ignore_file_is_read_under_the_names_that_a_download_gives_it(name):
    found = other_settings.read("# Built\ndist/\nMy Docs/\n", name)
    assert found == {"noise_filter": {"ignore_files": ["dist/", "My Docs/"]}}


def test_settings_on_one_line_of_json_are_settings():
    found = other_settings.read('{"noise_filter":{"max_nits":2}}', "hermes.json")
    assert found == {"noise_filter": {"max_nits": 2}}
