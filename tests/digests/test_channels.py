import re
import ssl
from datetime import UTC, datetime

import pytest
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ed25519
from django.core.exceptions import ImproperlyConfigured

from ocr_web.environment import read_environment
from tests.digests.mailbox import Mailbox
from tests.digests.scenes import merged, send_due, subscribe

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]
HOSTILE = "<!channel> @here &#64;all <img src=x> `[a](//b.test)` www.b.test https://b.test/x"


def test_a_findings_text_stays_text_in_a_mail(mailbox):
    merged(HOSTILE, path="a.py\r\nBcc: x@example.com\n== What to tune ==", reviewer="<b>")
    subscribe()
    send_due()
    assert mailbox.messages[0].get_content_type() == "multipart/alternative"
    assert HOSTILE.replace("&#64;", "@") in mailbox.text()
    assert not re.search("^(Bcc|== What to tune)", mailbox.text(), re.MULTILINE)
    html = mailbox.text(kind="html")
    assert ("&lt;img src=x&gt;" in html, "<img" in html, "<b>" in html) == (True, False, False)


def test_a_findings_text_pings_nobody_and_links_nowhere_in_a_chat(chat, settings):
    merged(HOSTILE, path=HOSTILE, reviewer=HOSTILE)
    subscribe(channel=chat.channel)
    send_due()
    text = re.sub(rf"<{settings.LINK_URL}/[^|<>\s]+\|[\w ]+>", "", chat.requests[0].json["text"])
    assert text.count("channel") == 3
    assert not re.search(r"[<>]|@\w|&#|\]\(|://|\w\.\w", text)
    assert text.count("`") == 2


@pytest.mark.parametrize(("status", "state"), [(503, "pending"), (404, "failed")])
def test_a_webhooks_refusal_is_kept_without_its_address(chat, status, state):
    merged()
    subscription = subscribe(channel=chat.channel)
    chat.fail("POST", status)
    assert send_due() == [state]
    assert f"answered {status}" in (cause := subscription.mailings.get().cause)
    assert "hush" not in cause


@pytest.fixture
def certificate(tmp_path):
    key, name = ed25519.Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=localhost")
    life = datetime(2020, 1, 1, tzinfo=UTC), datetime(2120, 1, 1, tzinfo=UTC)
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, *life)
    made = made.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
    secret = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
    path = tmp_path / "server.pem"
    path.write_bytes(secret + made.sign(key, None).public_bytes(pem.Encoding.PEM))
    return path


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_it_logs_in_over_tls_to_a_server_that_it_trusts(
    mailbox, settings, certificate, monkeypatch
):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with Mailbox(
        tls_context=context,
        auth_required=True,
        authenticator=lambda *given: AuthResult(success=given[-1].password == b"hush"),
    ) as guarded:
        settings.EMAIL_HOST, settings.EMAIL_PORT = "localhost", guarded.port
        settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "ocr", "hush"
        settings.EMAIL_USE_TLS = True
        merged()
        untrusting = subscribe()
        assert send_due() == ["failed"]
        assert "certificate" in untrusting.mailings.get().cause
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        subscribe("other@example.com")
        assert (send_due(), len(guarded.messages)) == (["sent"], 1)


def mail_settings(url, sender="ocr@example.com"):
    return read_environment({"OCR_WEB_EMAIL_URL": url, "OCR_WEB_EMAIL_FROM": sender}).email


def test_the_url_gives_the_usual_port_and_a_decoded_password():
    read = mail_settings("smtp+tls://me%40example.com:a+b%2F@mail.example.com")
    wanted = {"EMAIL_PORT": 587, "EMAIL_HOST_PASSWORD": "a+b/", "EMAIL_USE_TLS": True}
    assert wanted.items() <= read.items()


@pytest.mark.parametrize(
    ("url", "sender", "said"),
    [
        ("smtps://me:hush@example.com", "a@b.c", "must start with"),
        ("smtp://me:hush@example.com", "a@b.c", "unencrypted"),
        ("smtp://example.com?tls=1", "a@b.c", "host or port"),
        ("smtp+tls://me:hush/x@example.com", "a@b.c", "Percent-encode"),
        ("smtp+tls://me@example.com", "a@b.c", "both a user and a password"),
        ("smtp://example.com", "", "needs OCR_WEB_EMAIL_FROM"),
        ("smtp://example.com", "Reviews", "one address"),
        ("smtp://example.com", "a@b.c, d@e.f", "one address"),
    ],
)
def test_a_mistake_in_the_mail_settings_is_named(url, sender, said):
    with pytest.raises(ImproperlyConfigured, match=said) as error:
        mail_settings(url, sender)
    assert "hush" not in str(error.value)
