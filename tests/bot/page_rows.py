"""The bot's rows, written straight to the database, for tests of the pages that read them."""

from django.utils import timezone

from reviews.gateways.vault import seal
from reviews.models import Bot, Connection
from tests.factories import make_repo

HEAD = "a1b2c3d" + "0" * 33


def make_bot(repo=None, state="on", **fields):
    return Bot.objects.create(repo=repo or make_repo(), state=state, **fields)


def make_bot_request(number=7, repo=None, **fields):
    defaults = {"title": "Add the cart", "author": "alice", "head": HEAD}
    return (repo or make_repo()).bot_requests.create(number=number, **defaults | fields)


def make_bot_run(request, **fields):
    defaults = {"commit": HEAD, "trigger": "first", "state": "complete"}
    defaults["finished_at"] = None if fields.get("state") == "running" else timezone.now()
    return request.runs.create(repo=request.repo, number=request.number, **defaults | fields)


def make_bot_finding(run, message="The total can overflow", step="", **fields):
    defaults = {"key": f"{run.request.findings.count():06x}", "commit": run.commit}
    defaults |= {"level": "should_fix", "place": "line", "path": "cart.py", "line_start": 3}
    data = {"message": message} | ({"step": step} if step else {})
    return run.findings.create(request=run.request, data=data, **defaults | fields)


def plant_bot(repo, text, run_key=""):
    """The text in a row of each of the bot's tables, and in every column that a page shows."""
    short = text[:40]
    make_bot(repo, language=short, error=text)
    told = {"check_state": "failed", "check_text": text, "check_commit": HEAD}
    request = make_bot_request(7, repo, title=text, author=short, url=text, error=text, **told)
    overview = {"summary": text, "concerns": [text], "risks": [[text, text]], "notes": [text]}
    said = {"reviewers": {short: text}, "problems": [text], "overview": overview}
    run = make_bot_run(request, key=run_key, state="partial", mode=short, tokens=1234, **said)
    make_bot_finding(run, text, path=text, url=text, place="filtered", held_because=text)
    make_bot_finding(run, text, state="dismissed", ended_by=short, reason=text)
    request.commands.create(comment_id="1", author=short, word="dismiss", answer=text)
    repo.jobs.create(kind="review", subject="7", lane="review")


def connected(name="shop"):
    """A repository on a forge with no address, so that nothing can call it."""
    about = {"kind": "github", "base_url": "", "sealed_secret": seal("hush")}
    forge = Connection.objects.get_or_create(name="hub", defaults=about)[0]
    return make_repo(name, forge=forge, project=f"acme/{name.rpartition('/')[2]}")
