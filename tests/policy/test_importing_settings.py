"""Only an ignore file's lines become `ignore_files`."""

import pytest

from reviews.domain.errors import UserError
from reviews.formats.config import other_settings

MARKDOWN = "# Rules\n\n- Check the tenant\n"
SCHEMA = (
    '{"$schema": "https://json-schema.org/draft/2020-12/schema", "properties": {"reviews": {}}}'
)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("pyproject.toml", "[project]\nname = 'shop'\n", "has none of PR-Agent's tables"),
        ("style.mdc", MARKDOWN, "a rule for Cursor's editor"),
        ("rules.txt", MARKDOWN, "This is not a policy"),
        ("tsconfig.json", '{"exclude":["dist"],"compilerOptions":{}}', "This is not a policy"),
        ("schema.v2.json", SCHEMA, "This is a JSON Schema"),
        ("rule.json", '{\n// Ours\n"a": 1,\n"rules": []}', "not valid JSON: .* line 2"),
        (".coderabbit.yaml", "reviews: [", "not valid YAML"),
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
