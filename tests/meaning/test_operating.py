"""What an operator sees: the settings, `index`, a server that fills by itself, and its state."""

import json

import pytest
from django.core.exceptions import ImproperlyConfigured

from knowledge.meaning import choice, filling
from knowledge.meaning.status import State, status
from ocr_web.environment import read_environment
from reviews.domain.errors import UserError
from reviews.scoping import current
from tests.factories import make_repo
from tests.meaning.scenes import thread
from tests.servers import eventually, serving


def report(*messages):
    return json.dumps({"issues": [{"file": "cart.py", "message": text} for text in messages]})


@pytest.mark.parametrize(
    ("given", "is_installed", "model"),
    [
        ("", True, choice.DEFAULT_MODEL),
        ("", False, None),
        ("OFF", True, None),
        ("someone/model", False, "someone/model"),
        ("./model", True, "{here}/model"),
    ],
)
def test_installing_the_extra_switches_meaning_on(
    settings, monkeypatch, tmp_path, given, is_installed, model
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(choice, "_are_installed", lambda modules: is_installed)
    settings.EMBEDDING_MODEL = read_environment({"OCR_WEB_EMBEDDING_MODEL": given}).embedding_model
    assert getattr(choice.chosen(), "model", None) == (model and model.format(here=tmp_path))


def test_an_endpoint_needs_the_name_of_its_model():
    with pytest.raises(ImproperlyConfigured, match="needs OCR_WEB_EMBEDDING_MODEL"):
        read_environment({"OCR_WEB_EMBEDDING_URL": "http://localhost:11434/v1"})


@pytest.mark.django_db
def test_a_model_without_the_extra_says_what_to_install(settings, monkeypatch, api):
    monkeypatch.setattr(choice, "_are_installed", lambda modules: False)
    settings.EMBEDDING_MODEL = "someone/model"
    thread("Close the file")
    with pytest.raises(UserError, match=r"pip install '\.\[meaning\]'"):
        filling.fill()
    answer = api.get("/api/v1/search?q=file").json()
    assert (answer["count"], answer["meaning"]["state"]) == (1, "failed")
    check = api.get("/api/v1/health").json()["checks"]["meaning"]
    assert not check["ok"] and "pip install '.[meaning]'" in check["detail"]


def test_the_search_page_says_how_far_meaning_is_until_it_is_ready(
    meaning, viewer_client, admin_client, monkeypatch
):
    monkeypatch.setattr(filling, "SLICE", 1)
    thread("Close the file"), thread("A secret", make_repo("vault", is_restricted=True))
    assert "not ready yet" in admin_client.get("/search?q=file").text
    filling.fill(may_go_on=iter([True, False]).__next__)
    page = admin_client.get("/search?q=file").text
    assert "has read 1 of 2 documents" in page and '<progress value="1" max="2"' in page
    page = viewer_client.get("/search?q=file").text
    assert "is catching up" in page and "of 2 documents" not in page
    filling.fill()
    assert "Search by meaning" not in admin_client.get("/search?q=file").text


@pytest.mark.django_db
def test_a_reason_is_only_for_those_who_see_every_repository(meaning):
    meaning.fail("embeddings", 401)
    with pytest.raises(UserError):
        filling.fill()
    with current.limited_to([]):
        assert (status().state, status().reason) == (State.FAILED, None)


def test_only_index_waits_for_vectors_and_a_server_fills_by_itself(meaning, cli, tmp_path):
    on = meaning.environment
    cli("import", "-", "--repo", "shop", stdin=report("Close the file"), **on)
    assert not meaning.requests
    meaning.fail("embeddings", 404, times=1)
    failed = cli("index", "--wait", status=2, **on)
    assert failed.stderr.splitlines()[-1].startswith("ocr-web: The model stand-in answered 404.")
    done = cli("index", "--wait", "--json", **on)
    assert "Embedding: 1 of 1" in done.stderr
    ready = {"state": "ready", "done": 1, "total": 1, "reason": None}
    assert json.loads(done.stdout) == {"meaning": ready}

    token = cli("token", "create", "tests").stdout.split()[-1]
    for total, roles in enumerate([[], ["--only", "web"]], 2):
        with serving(tmp_path / "cli-home", token, *roles, **on) as (_, http):
            cli("import", "-", "--repo", f"r{total}", stdin=report(f"Thread {total}"), **on)
            wanted = ready | {"done": total, "total": total}
            eventually(lambda w=wanted: http.get("/api/v1/search?q=x").json()["meaning"] == w)
    assert meaning.documents.count("cart.py\nClose the file") == 1
