import json
import sqlite3
from contextlib import closing
from functools import partial

import pytest
from django.core.management import CommandError, call_command

from tests.digests.mailbox import Mailbox
from tests.digests.scenes import merged
from tests.servers import eventually, serving
from tests.threads import comment


@pytest.fixture
def digest(db, clock, mailbox, capsys):
    def run(*arguments):
        capsys.readouterr()
        call_command("digest", *arguments)
        return capsys.readouterr().out.strip()

    return run


def test_cron_can_send_digests_with_no_account_and_no_server(digest, mailbox):
    merged()
    id = digest("add", "--email", "lead@example.com", "--since", "2026-03-01", "--repo", "shop")
    assert digest("preview", id).startswith("1 serious finding was merged with no known fix.")
    mailbox.refusals = ["451 Try later"]
    with pytest.raises(CommandError, match="1 digest could not be sent"):
        digest("send")
    assert "pending: The mail server answered 451" in digest("list")
    assert digest("send") == f"{id}  lead@example.com  2026-03-01 to 2026-03-08  sent"
    assert (digest("send"), len(mailbox.messages)) == ("", 1)
    assert digest("send", "--now", id).endswith("sent")
    digest("remove", id)
    assert digest("list", "--json") == "[]"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["add", "--email", "a@b.example\nBcc: c@d.example"], "valid email"),
        (["add", "--email", "a@b.example", "--since", "2027-01-01"], "not in the future"),
        (["add", "--email", "a@b.example", "--since", "Monday"], "such as"),
        (["add", "--channel", "nowhere"], "no alerts connection"),
        (["preview", "9" * 30], "no digest"),
    ],
)
def test_a_mistake_is_named(digest, arguments, said):
    with pytest.raises(CommandError, match=said):
        digest(*arguments)


def test_a_digest_arrives_once_across_a_killed_server(cli, tmp_path):
    home, addresses = tmp_path / "cli-home", ["first@example.com", "second@example.com"]
    (dump := tmp_path / "threads.json").write_text(json.dumps([comment()]))
    cli("import", dump, "--repo", "shop")

    def is_recorded(address):
        sent = "SELECT 1 FROM digests_subscription WHERE address = ? AND covered_until > since"
        with closing(sqlite3.connect(home / "db.sqlite3")) as database:
            return database.execute(sent, [address]).fetchone()

    with Mailbox() as mailbox:
        mail = {"OCR_WEB_EMAIL_URL": f"smtp://127.0.0.1:{mailbox.port}"}
        mail["OCR_WEB_EMAIL_FROM"] = "ocr@example.com"
        for address in addresses:
            cli("digest", "add", "--email", address, "--since", "2026-01-01", **mail)
            with serving(home, "", **mail) as (server, _):
                eventually(partial(is_recorded, address))
                server.kill()
    # Digests go out in order, so a repeat of the first would have come before the second.
    assert [message["To"] for message in mailbox.messages] == addresses
