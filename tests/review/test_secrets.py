import json
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from reviews.domain.policy.schema import EMPTY
from reviews.domain.review.reviewers import Setup
from reviews.formats import unified_diff
from reviews.reviewing.asking import Reply
from reviews.reviewing.engine import review
from reviews.reviewing.plan import plan_review
from reviews.reviewing.rules import found_by_rules
from tests.reports import issue
from tests.review.credentials import credentials

MADE_UP = credentials(Random(7))


def diff(code, path="app/settings.py", sign="+"):
    lines = [*(sign + line for line in code.split("\n")), "+end"]
    old, new = (sum(line[0] != other for line in lines) for other in "+-")
    return "\n".join([f"--- a/{path}", f"+++ b/{path}", f"@@ -1,{old} +1,{new} @@", *lines, ""])


def found(*args, **kwargs):
    plan = plan_review(
        unified_diff.read(diff(*args, **kwargs).encode()), EMPTY, "balanced", Setup()
    )
    return list(found_by_rules(plan.files, []))


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("locales/en.ts", 'password: "Password",'),
        ("locales/de.json", '"newPassword": "Passwort-Wiederholung",'),
        ("locales/zh.yml", 'password: "请输入至少8位的密码"'),
        ("src/client.ts", ' * new Client({ apiKey: "not-used" })'),
        ("src/form.js", 'password: "auth.form.newPwd.label",'),
        ("src/form.js", "const hasToken = !!apiKey;"),
        ("README.md", 'export API_KEY="your-api-key-here"'),
        ("README.md", "postgres://user:password@localhost/shop"),
        ("compose.yml", 'password: "${DB_PASSWORD_2}"'),
        ("tests/test_login.py", 'login(password="password123")'),
        ("package.json", '"jsonwebtoken": "^10.12.3",'),
        ("package.json", '"csrf-token": "npm:csrf@3.1.0-rc.2",'),
        ("src/Seed.php", """'token' => "token{$i}","""),
        ("run.sh", "AUTH=bearer MODEL_NAME=us.gpt-5.6-x1 start"),
        ("form.html", "https://hooks.slack.com/services/T00000000/B00000000/" + "X" * 24),
        ("docs/aws.md", "AKIA" + "IOSFODNN7EXAMPLE"),
    ],
)
def test_words_and_placeholders_are_not_secrets(path, code):
    assert found(code, path) == []


@pytest.mark.parametrize("name", MADE_UP)
def test_a_credential_is_one_critical_finding_that_does_not_quote_it(name):
    secret, code = MADE_UP[name]
    [claim] = found(f"import os\n{code}")
    assert (claim.rule, claim.reviewer) == ("added-secret", "pattern:added-secret")
    assert (claim.severity, claim.line_start, claim.line_end) == (
        "critical",
        2,
        code.count("\n") + 2,
    )
    assert secret[-12:] not in claim.model_dump_json()


@pytest.mark.parametrize("sign", " -")
def test_a_secret_that_is_kept_or_removed_is_not_added(sign):
    assert found(MADE_UP["github"][1], sign=sign) == []


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("app/settings.py", 'DB_PASSWORD = "Summer2024!"'),
        ("app/settings.py", 'DB_PASSWORD = "Summer2024!x"'),
        ("app/settings.py", 'DB_PASSWORD = "hunter2"'),
        ("src/com/example/Db.java", 'private static final String PASSWORD = "hunter22";'),
        ("cmd/main.go", 'adminPwd := "Welcome@Home"'),
        ("deploy/values.yaml", "  password: Autumn2025x"),
        ("app/db.py", 'connect("postgres://shop:Summer2024x@db.internal/shop")'),
    ],
)
def test_an_ordinary_password_in_source_code_is_a_secret(path, code):
    assert [claim.severity for claim in found(code, path)] == ["critical"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("locales/fr.json", '"password": "Motdepasse1",'),
        ("src/i18n/en.ts", 'wrongPassword: "Incorrect!",'),
        ("docs/setup.md", 'DB_PASSWORD = "Summer2024!"'),
        ("src/login.spec.ts", 'password: "Summer2024!"'),
        ("app/client.py", '# For instance: connect(password="Summer2024!")'),
        ("messages/de.json", '"password": "Passwort2",'),
        ("src/form.ts", 'wrongPassword: "Incorrect!",'),
        ("app/settings.py.example", 'DB_PASSWORD = "Summer2024!"'),
        ("app/models.py", 'password = "password_sha256"'),
    ],
)
def test_an_ordinary_password_in_prose_or_a_test_is_an_example(path, code):
    assert found(code, path) == []


@pytest.mark.parametrize("path", ["package-lock.json", "node_modules/a/index.js", "logo.svg"])
def test_a_providers_key_is_found_in_generated_files_too(path):
    assert len(found(MADE_UP["github"][1], path)) == 1


MARKED = MADE_UP["sendgrid"][1] + "  // kingfisher:ignore"


def test_a_line_that_is_marked_as_no_secret_is_reported_as_dismissed_and_stays_hidden():
    [claim] = found(MARKED)
    assert claim.hidden_because == "dismissed in the source"
    assert MADE_UP["sendgrid"][0] not in claim.model_dump_json()


def test_marking_a_line_hides_nothing_that_a_reviewer_says_about_it():
    setup = Setup(reviewers={"a": {"url": "http://127.0.0.1:9/v1", "model": "m", "enabled": True}})
    plan = plan_review(unified_diff.read(diff(MARKED).encode()), EMPTY, "balanced", setup)
    said = issue("This is logged.", file="app/settings.py", line=1, category="security")
    run = review(plan, lambda *_: Reply(text=json.dumps({"issues": [said]})))
    assert [c.message for c in run.claims if not c.hidden_because] == ["This is logged."]


def test_threads_share_the_scanner():
    codes = [code for _, code in MADE_UP.values()] * 4
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(found, codes)) == list(map(found, codes))


def test_a_secret_that_only_the_scanner_knows_is_not_sent_to_a_model():
    secret, code = MADE_UP["sendgrid"]
    setup = Setup(reviewers={"a": {"url": "http://127.0.0.1:9/v1", "model": "m", "enabled": True}})
    for sign in "+- ":
        files = unified_diff.read(diff(code, sign=sign).encode())
        [packet] = plan_review(files, EMPTY, "balanced", setup).packets
        assert 'value = "[REDACTED]"' in packet.text
        assert secret not in packet.text
