"""The forge that the how-to builds works when its steps are followed as they are written."""

import hmac
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ocr_web.environment import VARIABLES
from tests.loopback import Loopback

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "how-to" / "add-a-forge.md").read_text()
DELIVER_WEBHOOK = """
import sys, django
django.setup()
from django.test import Client
from reviews.models import Connection, Finding
from reviews.services import connections, worker
anvil = connections.save(Connection.objects.get(), "tests", webhook_secret="hook-secret")
for signature in "wrong", sys.argv[2]:
    headers = {"Host": "localhost", "X-Anvil-Signature": signature}
    url = f"/api/v1/hooks/{anvil.pk}"
    print(Client().post(url, sys.argv[1], "application/json", headers=headers).status_code)
worker.work_until_idle()
print(Finding.objects.get().outcome)
"""


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def add_the_forge(checkout):
    """Write the page's files into a copy of `reviews`, and apply its edits to the registry."""
    shutil.copytree(ROOT / "reviews", checkout / "reviews")
    for source in blocks("python"):
        path = checkout / source.splitlines()[0].removeprefix("# ")
        path.parent.mkdir(exist_ok=True)
        path.write_text(source)
    registry = checkout / "reviews" / "forges" / "registry.py"
    for diff in blocks("diff"):
        lines = diff.splitlines(keepends=True)
        before = "".join(line[1:] for line in lines if not line.startswith("+"))
        after = "".join(line[1:] for line in lines if not line.startswith("-"))
        assert before in registry.read_text()
        registry.write_text(registry.read_text().replace(before, after))


def test_the_example_forge_syncs_a_finding_and_handles_a_webhook(tmp_path):
    add_the_forge(tmp_path)
    env = {name: value for name, value in os.environ.items() if name not in VARIABLES}
    # Otherwise each of the three processes would compile the copy again.
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    env |= {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)]),
        "DJANGO_SETTINGS_MODULE": "ocr_web.settings",
        "OCR_WEB_EMBEDDING_MODEL": "off",
    }

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    make_files, commands = blocks("sh")
    run("bash", "-ec", make_files)
    demo = tmp_path / "anvil-demo"
    with Loopback() as anvil:
        anvil.routes["GET /(api/.*)"] = lambda _, path: (demo / path).read_bytes()
        commands = commands.replace("http://127.0.0.1:8077", anvil.url)
        commands = commands.replace("ocr-web ", f"'{sys.executable}' -m ocr_web ")
        output = run("bash", "-ec", commands)
        [finding] = [line for line in output.splitlines() if "The file is never closed." in line]
        assert "accepted" in finding

        remarks = demo / "api/acme/shop/remarks/7"
        remarks.write_text(remarks.read_text().replace("Good catch, fixed.", "False positive."))
        body = json.dumps({"project": "acme/shop", "change_id": 7})
        signature = hmac.new(b"hook-secret", body.encode(), "sha256").hexdigest()
        env["OCR_WEB_HOME"] = str(demo / "home")
        output = run(sys.executable, "-c", DELIVER_WEBHOOK, body, signature)
    assert output.split() == ["401", "202", "false_positive"]
