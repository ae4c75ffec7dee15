import pytest
from django.core.exceptions import ImproperlyConfigured

from ocr_web.environment import read_environment
from tests.platform.test_start_up import loaded  # noqa: F401

OIDC = {
    "OIDC_ISSUER": "https://id.example.com/a/",
    "OIDC_CLIENT_ID": "i",
    "OIDC_CLIENT_SECRET": "hush",
}


def providers(**given):
    named = {f"OCR_WEB_{name}": value for name, value in given.items()}
    return read_environment(named).sign_on_providers()


def test_a_provider_needs_only_its_client_and_never_shows_the_secret():
    assert providers() == {}
    found = providers(**OIDC, GITLAB_CLIENT_ID="i", GITLAB_CLIENT_SECRET="hush")
    assert [(p.name, p.url) for p in found.values()] == [
        ("id.example.com", "https://id.example.com/a"),
        ("GitLab", "https://gitlab.com"),
    ]
    assert "hush" not in repr(found)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"GITHUB_CLIENT_ID": "i"}, "GITHUB_CLIENT_ID needs OCR_WEB_GITHUB_CLIENT_SECRET.$"),
        (
            {"GITLAB_URL": "https://a.test"},
            "URL needs OCR_WEB_GITLAB_CLIENT_ID and OCR_WEB_GITLAB_",
        ),
        (OIDC | {"OIDC_ISSUER": ""}, "needs OCR_WEB_OIDC_ISSUER"),
        (OIDC | {"OIDC_ISSUER": "http://id.example.com"}, "must start with https://"),
        (OIDC | {"OIDC_ISSUER": "http://127.0.0.1.example.com"}, "must start with https://"),
        (OIDC | {"OIDC_ISSUER": "https://a.test/.well-known/openid-configuration"}, "own address"),
        (OIDC | {"OIDC_SCOPES": "profile email"}, "must include openid"),
        (OIDC | {"OIDC_GROUP_CLAIM": "roles"}, "Did you mean OCR_WEB_OIDC_GROUPS_CLAIM"),
    ],
)
def test_a_mistake_is_one_message_that_names_it(given, said):
    with pytest.raises(ImproperlyConfigured, match=said):
        providers(**given)


def test_a_jobs_own_variables_are_not_taken_for_typos():
    assert providers(GITHUB_TOKEN="t", GITLAB_TOKEN="t", URL="u", TOKEN="t") == {}


def test_a_command_loads_no_client_of_a_provider(loaded):  # noqa: F811
    loaded("sign-on", "list")
    modules, _ = loaded("sign-on", "list")
    assert "allauth.socialaccount.models" in modules
    assert not modules & {"requests", "allauth.socialaccount.providers.oauth2.client"}
